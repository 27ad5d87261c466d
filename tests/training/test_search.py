import math

import numpy as np
import pytest

from ssp.training import run
from ssp.training.recipe import Settings, default_recipe
from ssp.training.search import Scaling, choose_scaling
from tests.made_up import relabelled


@pytest.mark.parametrize("decay", [1 / 4, 1, 4, 16])
@pytest.mark.parametrize("epochs", [1 / 4, 1 / 2, 1, 2])
def test_the_search_finds_the_bottom_of_a_bowl_in_five_trials(decay, epochs):
    tried = []

    def bowl(scaling):
        tried.append(scaling)
        return 1 + math.log(scaling.weight_decay / decay) ** 2 + math.log(scaling.epochs / epochs) ** 2

    assert choose_scaling(bowl, may_lengthen=True) == Scaling(decay, epochs)
    assert len(tried) <= 5


def test_labels_that_are_noise_get_more_decay_and_a_lower_error(train, chains):
    rng = np.random.default_rng(0)
    noise = [relabelled(chain, labels="".join(rng.permutation(list(chain.labels)))) for chain in chains[:14]]
    chosen, fixed = (train(noise, epochs=epochs).contents.ensembles[0].training for epochs in (None, 14))
    assert fixed["trials"] == []
    assert chosen["recipe"]["weight_decay"] > fixed["recipe"]["weight_decay"]
    assert chosen["kept"]["estimate"] < fixed["kept"]["estimate"]


def test_on_large_data_the_trials_take_a_sample(train, chains, monkeypatch):
    monkeypatch.setattr(run, "TRIAL_RESIDUES", 500)
    training = train(chains[:28]).contents.ensembles[0].training
    assert all(500 <= trial["residues"] < training["residues"] * 0.7 for trial in training["trials"])
    assert training["residues"] == sum(len(chain.sequence) for chain in chains[:28])
    assert max(trial["epochs"] for trial in training["trials"]) == default_recipe("sparse", 500, Settings()).epochs
