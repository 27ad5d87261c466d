"""Scores as text for people, and as JSON for programs."""

import json
from collections.abc import Sequence

from ssp.evaluation.bootstrap import Interval
from ssp.evaluation.comparison import Difference
from ssp.evaluation.figures import FIGURES
from ssp.evaluation.scores import ClassScores, Scores
from ssp.write.cells import as_text as as_text_cell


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
        for key, (gap, interval, p) in differences.items():
            target, _, name = key.rpartition(".")
            caption, decimals, *_ = FIGURES[name]
            caption = f"{target}: {caption}" if target else caption
            rows.append([caption, f"{gap:+.{decimals}f}", _range(interval, decimals), _number(p, 3)])
        blocks += [f"{results[0].model} minus {results[1].model}, by a paired bootstrap", _table(rows)]
    return "\n\n".join(blocks)


def per_chain_table(results: Sequence[Scores]) -> tuple[list[str], list[list[str]]]:
    """The heading, and then the chains of each result in turn. A comparison gets a column that tells the two apart."""
    rows = [{"model": each.model} | row if len(results) > 1 else row for each in results for row in each.per_chain()]
    heading = list(dict.fromkeys(name for row in rows for name in row))
    return list(map(as_text_cell, heading)), [[_cell(row.get(name)) for name in heading] for row in rows]


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return as_text_cell(value)
    return "" if value is None else str(round(value, 4))


def _blocks(scores: Scores) -> list[str]:
    heading = [f"{scores.model}: {_extent(scores)}"]
    if scores.weights:
        heading.append(", ".join(filter(None, [f"Weights {scores.weights}", scores.precision])))
    trained_on = "unknown" if scores.trained_on is None else f"{scores.trained_on:,}"
    heading.append(f"Chains that it was trained on: {trained_on}")
    if scores.homologues is not None:
        heading.append(f"Chains with a homologue in the training set: {scores.homologues:,}")
    blocks = ["\n".join(heading), *_tables(scores)]
    for further in scores.targets.values():
        blocks += [f"{further.alphabet}: {_extent(further)}", *_tables(further)]
    return blocks


def _extent(scores: Scores) -> str:
    families = f" in {scores.families:,} families" if scores.families < scores.chains else ""
    return f"{scores.chains:,} chains{families}, {scores.residues:,} scored residues"


def _tables(scores: Scores) -> list[str]:
    rows = [["Figure" if scores.q3 is not None else f"Figure of {scores.alphabet}", "Value", "95% interval"]]
    for name, value in scores.figures.items():
        caption, decimals, *_ = FIGURES[name]
        if name in scores.counts:
            caption += ": {:,} of {:,}".format(*scores.counts[name])
        if name != "kl3" or scores.q8 is not None:  # in three states it repeats kl
            rows.append([caption, _number(value, decimals), _range(scores.intervals.get(name), decimals)])
    return [_table(rows), *(_class_table(each) for each in (scores.classes, scores.classes8) if each)]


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
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths, strict=True)]) for row in rows)
