"""Scores as text for people, and as JSON for programs."""

import json
from collections.abc import Sequence

from ssp.evaluation.comparison import Difference
from ssp.evaluation.scores import ClassScores, Scores
from ssp.evaluation.tallies import Interval

# Each figure's caption and decimals, in the order shown.
_FIGURES = {
    "q3": ("Q3 (%)", 2),
    "q8": ("Q8 (%)", 2),
    "accuracy": ("Accuracy (%)", 2),
    "sov": ("SOV'99 (%)", 2),
    "sov_refine": ("SOV_refine (%)", 2),
    "sov8": ("SOV'99, 8 states (%)", 2),
    "sov8_refine": ("SOV_refine, 8 states (%)", 2),
    "kl": ("KL (nats)", 4),
    "kl3": ("KL, 3 states (nats)", 4),
    "ambiguity": ("Ambiguity (nats)", 4),
    "ece": ("Calibration error", 4),
    "ece8": ("Calibration error, 8 states", 4),
}


def as_json(results: Sequence[Scores], differences: dict[str, Difference]) -> str:
    """The first result; any second goes under ``against``, so the keys at the top never change meaning."""
    report = results[0].as_dict()
    if len(results) > 1:
        report["against"] = results[1].as_dict()
        report["comparison"] = {name: difference._asdict() for name, difference in differences.items()}
    return json.dumps(report, indent=2, allow_nan=False)


def as_text(results: Sequence[Scores], differences: dict[str, Difference]) -> str:
    blocks = [block for scores in results for block in _blocks(scores)]
    if differences:
        rows = [["Figure", "Difference", "95% interval", "p"]]
        for name, (caption, decimals) in _FIGURES.items():
            if name in differences:
                gap, interval, p = differences[name]
                rows.append([caption, f"{gap:+.{decimals}f}", _range(interval, decimals), _number(p, 3)])
        blocks += [
            f"{results[0].model} minus {results[1].model}, by a paired bootstrap over chains",
            _table(rows),
        ]
    return "\n\n".join(blocks)


def _blocks(scores: Scores) -> list[str]:
    heading = [f"{scores.model}: {scores.chains:,} chains, {scores.residues:,} scored residues"]
    if scores.trained_on is not None:
        heading.append(f"Chains that the model was trained on: {scores.trained_on:,}")
    if scores.homologues is not None:
        heading.append(f"Chains with a homologue in the training set: {scores.homologues:,}")
    rows = [["Figure", "Value", "95% interval"]]
    for name, (caption, decimals) in _FIGURES.items():
        repeats_kl = name == "kl3" and scores.q8 is None
        if (value := getattr(scores, name)) is not None and not repeats_kl:
            rows.append([caption, _number(value, decimals), _range(scores.intervals.get(name), decimals)])
    classes = [_class_table(each) for each in (scores.classes, scores.classes8) if each]
    return ["\n".join(heading), _table(rows), *classes]


def _class_table(classes: dict[str, ClassScores]) -> str:
    rows = [["State", "Observed", "Predicted", "Recall", "Precision", "F1", "SOV'99", "MCC"]]
    for letter, each in classes.items():
        percentages = [_number(value, 1) for value in (each.recall, each.precision, each.f1, each.sov)]
        rows.append([letter, f"{each.observed:,}", f"{each.predicted:,}", *percentages, _number(each.mcc, 3)])
    return _table(rows)


def _number(value: float | None, decimals: int) -> str:
    return "-" if value is None else f"{value:.{decimals}f}"


def _range(interval: Interval | None, decimals: int) -> str:
    return "-" if interval is None else " to ".join(_number(end, decimals) for end in interval)


def _table(rows: list[list[str]]) -> str:
    """The first column flush left, the others flush right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)
