"""Proline mutants of real helices, which teach a model that the sequence counts, and not only its family.

No known α-helix runs on through P-x-P. ESM-2 overlooks one, since natural proteins never show it that conflict.
"""

import random
import re
from collections.abc import Iterator, Sequence

import ssp

SUFFIX = "_PxP"  # of a mutant's id
# The whole chain has to be embedded for the sake of a few labels.
LONGEST = 300
# A helix keeps this many residues on each side of the prolines.
MARGIN = 3
# The residues that get a label: from the one before the first proline to the second proline.
LABELLED = range(-1, 3)


def resolved_states(chain: ssp.Chain) -> str:
    labels = chain.labels_of("ss8")
    return "".join(state if known == "1" else "-" for state, known in zip(labels.values, labels.mask, strict=True))


def helices(chain: ssp.Chain, shortest: int) -> list[range]:
    return [range(*helix.span()) for helix in re.finditer(f"H{{{shortest},}}", resolved_states(chain))]


def with_prolines(sequence: str, places: Sequence[int]) -> str:
    return "".join("P" if place in places else letter for place, letter in enumerate(sequence))


def natural_states(chains: Sequence[ssp.Chain]) -> Iterator[str]:
    """The states at each real P-x-P that comes soon after a helix."""
    for chain in chains:
        states = resolved_states(chain)
        for first in (match.start() for match in re.finditer("(?=P.P)", chain.sequence)):
            own = states[first + LABELLED.start : first + LABELLED.stop]
            if "HH" in states[max(0, first - 6) : first] and "-" not in own:
                yield own


def mutants(chains: Sequence[ssp.Chain], count: int, rng: random.Random) -> Iterator[ssp.Chain]:
    """P-x-P in one to four helices of a chain, labelled like a real one. No other residue has a label."""
    examples = list(natural_states(chains))
    short = [chain for chain in chains if len(chain.sequence) <= LONGEST]
    candidates = [(chain, found) for chain in short if (found := helices(chain, 2 * MARGIN + 3))]
    for chain, found in rng.sample(candidates, count):
        states, mask, places = ["C"] * len(chain.sequence), ["0"] * len(chain.sequence), []
        for helix in rng.sample(found, min(len(found), rng.randint(1, 4))):
            first = rng.choice(helix[MARGIN : -MARGIN - 2])
            places += [first, first + 2]
            for offset, state in zip(LABELLED, rng.choice(examples), strict=True):
                states[first + offset], mask[first + offset] = state, "1"
        labels = ssp.Labels(chain.labels_of("ss8").target, "".join(states), "".join(mask))
        yield ssp.Chain(chain.id + SUFFIX, with_prolines(chain.sequence, places), (labels,), chain.cluster)
