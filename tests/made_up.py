"""Predictions that need no model, for testing what is done with them."""

import io
import shutil
from contextlib import redirect_stdout

import numpy as np
import pytest
from hypothesis import strategies as st

import ssp
from ssp.core.alphabet import AMINO_ACIDS
from ssp.core.prediction import Origin
from ssp.core.targets import SS3, SS8, States

OWN_LABELS = States("topology", '"<,Mio')

AWKWARD_IDS = [
    "sp|P69905|HBA_HUMAN",
    "<script>alert(1)</script>",
    '"><img/src=x/onerror=alert(1)>',
    "a&amp;b'c",
    "=SUM(A1:A9)",
    "x;y=z,w%41",
    "#first",
    "../../up",
    "$id",
    "β-lactamase",
]


def chain_of(id, sequence, labels, target, mask, cluster=None):
    return ssp.Chain(id, sequence, (ssp.Labels(target, labels, mask),), cluster)


def relabelled(chain, labels=None, mask=None, alphabet=None):
    (old,) = chain.observed
    return chain_of(
        chain.id, chain.sequence, labels or old.values, alphabet or old.target, mask or old.mask, chain.cluster
    )


def prediction_of(id, sequence, target, probabilities, ambiguity, model):
    return ssp.Prediction(id, sequence, (ssp.Track(target, probabilities, ambiguity),), Origin(model))


def made_up(id="demo", length=40, alphabet=SS3, seed=0):
    """Random probabilities, smoothed along the chain so that they form segments."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(0, 2, (length, len(alphabet))).repeat(rng.integers(1, 9, length), axis=0)[:length]
    weights = np.exp(logits + rng.normal(0, 0.3, logits.shape))
    probabilities = np.float32(weights / weights.sum(axis=1, keepdims=True))
    sequence = "".join(rng.choice(list(AMINO_ACIDS), length))
    return prediction_of(id, sequence, alphabet, probabilities, np.float32(rng.random(length) / 10), "toy")


def with_states(states, id="demo"):
    """Probability 0.8 for the given state of each residue, and 0.1 for the others."""
    probabilities = np.float32([[0.8 if state == letter else 0.1 for letter in "HEC"] for state in states])
    sequence = ("MKELAEKLGVTVRIDG" * len(states))[: len(states)]
    return prediction_of(id, sequence, SS3, probabilities, np.full(len(states), 0.02, np.float32), "toy")


def predictions(alphabets=(SS3, SS8)):
    ids = st.sampled_from(["demo", *AWKWARD_IDS])
    return st.builds(made_up, ids, st.integers(1, 200), st.sampled_from(alphabets), st.integers(0, 999))


def written(predictions, format):
    with redirect_stdout(io.StringIO()) as out:
        ssp.write_predictions(predictions, format=format)
    return out.getvalue()


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")
