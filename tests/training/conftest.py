from dataclasses import replace

import numpy as np
import pytest

import ssp
from ssp.core.known_targets import PHI, RSA


@pytest.fixture(scope="module")
def train(proteins):
    def run(chains, encoder="sparse", **options):
        return ssp.train(chains, encoder, **{"unlabelled": proteins[:3], "device": "cpu", "threads": 1} | options)

    return run


@pytest.fixture(scope="module")
def chains(rule_chains):
    """Each in a cluster of its own, which spares a search for relatives."""
    return [replace(chain, cluster=chain.id) for chain in rule_chains]


@pytest.fixture(scope="module")
def with_tracks(chains):
    """A number and an angle that follow from the residue, ahead of the structure. Every third chain has no angles."""
    labelled = []
    for index, chain in enumerate(chains):
        codes, known = np.frombuffer(chain.sequence.encode(), np.uint8) - np.float32(65), "1" * len(chain.sequence)
        tracks = [ssp.Labels(RSA, codes / 25, known), ssp.Labels(PHI, codes * 14 - 175, known)]
        labelled.append(replace(chain, observed=(*tracks[: 2 if index % 3 else 1], *chain.observed)))
    return labelled
