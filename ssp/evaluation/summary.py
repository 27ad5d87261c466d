"""From the measures of a target to its scores."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from typing import Any

from ssp.core.records import Chain
from ssp.core.targets import SS8
from ssp.evaluation.bootstrap import bootstrap, central_interval, families
from ssp.evaluation.figures import FIGURES, STRUCTURE_NAMES
from ssp.evaluation.measures import Measures
from ssp.evaluation.scores import Evidence, Scores, class_scores, confusion_table
from ssp.evaluation.tallies import Tally


def summarise(measured: dict[str, Measures], chains: Sequence[Chain], seed: int) -> Scores:
    """``measured`` holds one track, or three and then eight states of the same chains."""
    tallies: dict[str, Tally] = {}
    by_letter: dict[str, Any] = {}
    for track, measures in measured.items():
        own = measures.finish()
        tallies |= {STRUCTURE_NAMES.get(track, {}).get(name, name): tally for name, tally in own.items()}
        suffix = "8" if track == SS8.name else ""
        by_letter[f"classes{suffix}"] = class_scores(measures.letters, measures.confusion, measures.class_sov)
        by_letter[f"confusion{suffix}"] = confusion_table(measures.letters, measures.confusion)
    if "kl" in own:
        tallies["kl"] = own["kl"]  # in the finest states

    values = {name: float(tallies[name].value()) for name in FIGURES if name in tallies}
    figures = {name: value for name, value in values.items() if not math.isnan(value)}
    scored = [chains[row] for row in measures.rows]
    evidence = Evidence(
        tallies={name: tallies[name] for name in figures},
        rows=measures.rows,
        ids=[chain.id for chain in scored],
        residues=[labels.mask.count("1") for labels in measures.labels],
        family=(family := families(scored)),
        chains=_digest([*(chain.sequence.encode() for chain in scored), family.tobytes()]),
        labels={track: _digest_of_labels(each) for track, each in measured.items()},
        targets={track: each.target for track, each in measured.items()},
    )
    samples = bootstrap(evidence.tallies, family, seed)
    return Scores(
        model="",
        alphabet=track,
        chains=len(scored),
        residues=sum(evidence.residues),
        families=int(family.max()) + 1,
        figures=figures,
        intervals={name: interval for name in figures if (interval := central_interval(samples[name]))},
        counts={name: _count(tallies[name]) for name in values if FIGURES[name].counted},
        _evidence=evidence,
        **by_letter,
    )


def _count(tally: Tally) -> tuple[int, int]:
    part, whole = tally.sums.sum(axis=0)
    return int(part), int(whole)


def _digest_of_labels(measures: Measures) -> bytes:
    return _digest(labels.mask.encode() + labels.known.tobytes() for labels in measures.labels)


def _digest(parts: Iterable[bytes]) -> bytes:
    digest = hashlib.blake2b()
    for part in parts:
        digest.update(len(part).to_bytes(8) + part)
    return digest.digest()
