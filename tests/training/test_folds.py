from dataclasses import replace

import numpy as np
import pytest

from ssp.core.alphabet import AMINO_ACIDS
from ssp.core.targets import SS8
from ssp.training.folds import deal_folds, find_families
from tests.made_up import needs


def with_mutants(chains, every):
    """The chains, and then a mutant of each with every so-many-th residue changed."""
    following = str.maketrans(AMINO_ACIDS, AMINO_ACIDS[1:] + AMINO_ACIDS[0])

    def mutated(sequence):
        return "".join(letter if at % every else letter.translate(following) for at, letter in enumerate(sequence, 1))

    return [*chains, *(replace(chain, id=f"{chain.id}m", sequence=mutated(chain.sequence)) for chain in chains)]


def folds_of(chains):
    return np.array([fold for _, fold in deal_folds(chains, find_families(chains, threads=1), [SS8], seed=0)])


@needs("mmseqs")
def test_without_clusters_homologues_share_a_fold(rule_chains):
    originals, mutants = folds_of(with_mutants(rule_chains[:14], every=3)).reshape(2, -1)
    assert originals.tolist() == mutants.tolist()


def test_without_mmseqs_near_copies_share_a_fold_and_the_estimate_is_a_lower_bound(
    train, rule_chains, monkeypatch, caplog
):
    monkeypatch.setenv("PATH", "")
    chains = with_mutants(rule_chains[:14], every=39)
    originals, mutants = folds_of(chains).reshape(2, -1)
    assert originals.tolist() == mutants.tolist()
    with caplog.at_level("INFO", "ssp"):
        (reason,) = train(chains, epochs=1).contents.ensembles[0].training["lower_bound"]
    assert "MMseqs2" in reason
    assert f"for ss3. That is a lower bound: {reason}" in caplog.text


def test_a_rare_target_needs_seven_families_of_its_own(train, with_tracks):
    rare = [
        chain if index < 9 else replace(chain, observed=chain.observed[:1]) for index, chain in enumerate(with_tracks)
    ]
    with pytest.raises(ValueError, match=r"at least 7 unrelated .* with phi.* has 6"):
        train(rare, ensembles=[["rsa", "phi"]])


def test_a_target_that_some_folds_lack_still_has_an_estimate(train, with_tracks):
    rare = [
        chain if index < 11 else replace(chain, observed=chain.observed[:1]) for index, chain in enumerate(with_tracks)
    ]
    targets = [labels.target for labels in rare[1].observed]
    assert (
        len({fold for chain, fold in deal_folds(rare, find_families(rare), targets, 0) if chain.labels_of("phi")}) < 7
    )
    kept = train(rare, ensembles=[["rsa", "phi", "ss8"]], epochs=1).contents.ensembles[0].training["kept"]
    assert 0 < kept["by_target"]["phi"] < 2 * np.log(36)
    assert min(kept["by_target"].values()) < kept["estimate"] < max(kept["by_target"].values())
