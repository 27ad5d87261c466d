"""Scores the shipped models, and records the results.

python -m benchmarks.accuracy DATA [PART]... [--model NAME]... [--set NAME]...

The parts are structure (the default), tracks, decoding, prolines, precision and confidence.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

import ssp
from benchmarks.tables import Record
from scripts.prolines import helices, with_prolines
from scripts.sample_tables import crosses_membrane
from scripts.write_tables import disorder
from ssp.core.targets import SS3
from ssp.model.catalogue import SHIPPED

SETS = ("valid_pdb", "test/cb513", "test/new364", "test/ts115", "test/casp12", "test/cb513_domains")
# Every so many chains of valid_pdb are compared in two precisions, since the large models are slow in float32.
PRECISION_STEP = {"compact": 1, "esm2-8m": 1, "esm2-35m": 2, "esm2-150m": 4, "esm2-650m": 8}
LONG_HELIX, PROLINE_SITES = 15, 100


def predictions_of(model: ssp.Model, chains: list[ssp.Chain]) -> list[ssp.Prediction]:
    """CB513 repeats a chain for each of its domains, and once is enough."""
    by_sequence = {
        each.sequence: each for each in model.predict_many({chain.sequence: chain for chain in chains}.values())
    }
    return [by_sequence[chain.sequence] for chain in chains]


def with_interval(scores: ssp.Scores, figure: str, places: int = 2) -> str:
    if (value := getattr(scores, figure)) is None:
        return ""
    low, high = scores.intervals[figure]
    return f"{value:.{places}f} ({low:.{places}f}–{high:.{places}f})"


def structure(data: Path, models: tuple[str, ...], sets: tuple[str, ...], **runtime: Any) -> None:
    columns = ("Q3", "Q8", "SOV'99", "calibration error", "KL", "estimated KL", "weights")
    table = Record("structure", "model", "set", *columns, keys=2)
    for name in models:
        model = ssp.load(name, **runtime)
        estimate = model.contents.ensembles[0].training["kept"]["estimate"]
        for each in sets:
            chains = ssp.read_dataset(data / f"{each}.tsv.gz")
            scores = ssp.score_predictions(predictions_of(model, chains), chains)
            figures = [with_interval(scores, figure) for figure in ("q3", "q8", "sov")]
            figures += (f"{value:.3f}" for value in (scores.ece, scores.kl, estimate))
            table.add(name, Path(each).name, *figures, model.contents.digest)


def tracks(data: Path, models: tuple[str, ...], skip_soluble: bool, **runtime: Any) -> None:
    """For the models that have more than secondary structure. CB513's rows are those with the chain's own rsa."""
    table = Record("tracks", "model", "set", "figure", "value", "weights", keys=3)
    for name in models:
        if len((model := ssp.load(name, **runtime)).targets) == 1:
            continue
        for each, labels, figures in [
            (
                "cb513",
                "rsa,phi,psi",
                [("rsa", "pearson", 3), ("rsa", "mean_error", 3), ("phi", "mae", 1), ("psi", "mae", 1)],
            ),
            ("caid3_pdb", "disorder", [("disorder", "auc", 3)]),
            ("caid3_nox", "disorder", [("disorder", "auc", 3)]),
            ("membrane", "membrane", []),
        ]:
            chains = [c for c in ssp.read_dataset(data / f"tracks/test_{each}.tsv.gz", labels=labels) if "1" in c.mask]
            if each == "membrane" and skip_soluble:
                each, chains = "membrane, without soluble proteins", list(filter(crosses_membrane, chains))
            scores = ssp.evaluate(model, chains)
            rows = {
                f"{target} {figure}": with_interval(scores[target], figure, places)
                for target, figure, places in figures
            }
            rows |= {figure: f"{count} of {total}" for figure, (count, total) in scores.counts.items() if total}
            for figure, value in rows.items():
                table.add(name, each, figure, value, model.contents.digest)
        error = ssp.evaluate(model, disorder(data)[1])["disorder"].ece
        table.add(name, "valid_disorder", "calibration error", f"{error:.3f}", model.contents.digest)


def decoding(data: Path, models: tuple[str, ...], **runtime: Any) -> None:
    """What decoding changes on valid_pdb, against the likeliest state of each residue."""
    table = Record("decoding", "model", "Q3", "Q8", "SOV'99")
    chains = ssp.read_dataset(data / "valid_pdb.tsv.gz")
    for name in models:
        if not (model := ssp.load(name, **runtime)).contents.decoded_targets:
            continue
        decoded = predictions_of(model, chains)
        plain = [replace(each, predicted=(replace(each.predicted[0], decoded=None),)) for each in decoded]
        changes = ssp.compare(*(ssp.score_predictions(each, chains) for each in (decoded, plain)))
        table.add(name, *(f"{changes[figure][0]:+.2f}" for figure in ("q3", "q8", "sov")))


def prolines(data: Path, models: tuple[str, ...], **runtime: Any) -> None:
    """Prolines in the middle of a long helix of valid_pdb, where the model predicts that helix without them.

    The helix is kept if it is still predicted from the residue before the first proline to the second after it.
    """
    table = Record("prolines", "model", "helices", "kept through P-x-P", "kept through one P")
    chains = ssp.read_dataset(data / "valid_pdb.tsv.gz")
    sites = [(chain.sequence, each[len(each) // 2] - 1) for chain in chains for each in helices(chain, LONG_HELIX)[:1]]
    for name in models:
        model = ssp.load(name, **runtime)
        natural, *mutated = (kept_helices(model, sites[:PROLINE_SITES], offsets) for offsets in ((), (0, 2), (0,)))
        table.add(name, natural.sum(), *((kept & natural).sum() for kept in mutated))


def kept_helices(model: ssp.Model, sites: list[tuple[str, int]], offsets: tuple[int, ...]) -> np.ndarray:
    mutants = [with_prolines(sequence, [first + offset for offset in offsets]) for sequence, first in sites]
    predicted = zip(model.predict_many(mutants), sites, strict=True)
    return np.array([each.ss3[first - 1 : first + 3] == "HHHH" for each, (_, first) in predicted])


def precision(data: Path, models: tuple[str, ...], **runtime: Any) -> None:
    columns = (
        "residues",
        "change in Q3",
        "calibration error, int8",
        "calibration error, float32",
        "mean change in a probability",
    )
    table = Record("precision", "model", *columns)
    for name in filter(PRECISION_STEP.__contains__, models):
        chains = ssp.read_dataset(data / "valid_pdb.tsv.gz")[:: PRECISION_STEP[name]]
        both = [predictions_of(ssp.load(name, **runtime | {"precision": each}), chains) for each in ("int8", "float32")]
        fast, exact = (ssp.score_predictions(each, chains) for each in both)
        change, (low, high), _ = ssp.compare(fast, exact)["q3"]
        gap = np.concatenate([np.abs(a.probabilities - b.probabilities) for a, b in zip(*both, strict=True)]).mean()
        figures = (f"{value:.3f}" for value in (fast.ece, exact.ece, gap))
        table.add(name, fast.residues, f"{change:+.2f} ({low:+.2f} to {high:+.2f})", *figures)


def confidence(data: Path, models: tuple[str, ...], **runtime: Any) -> None:
    """On valid_pdb: how often each digit is given and is right, and how often right at low and high ambiguity."""
    columns = ("% of residues", "% right", "% right, lower half of ambiguity", "% right, upper half")
    table = Record("confidence", "model", "digit", *columns, keys=2)
    chains = ssp.read_dataset(data / "valid_pdb.tsv.gz")
    scored = np.concatenate([chain.observed[0].scored for chain in chains])
    for name in models:
        found = predictions_of(ssp.load(name, **runtime), chains)
        right = (SS3.classes("".join(p.ss3 for p in found)) == SS3.classes("".join(c.ss3 for c in chains)))[scored]
        digits = np.array(list("".join(p.confidence_digits for p in found)), int)[scored]
        ambiguity = np.concatenate([p.ambiguity for p in found])[scored]
        for digit in range(10):
            own = digits == digit
            high = ambiguity > np.median(ambiguity[own])
            shares = (own, right[own], right[own & ~high], right[own & high])
            table.add(name, digit, *(f"{100 * each.mean():.0f}" for each in shares))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument(
    "parts", nargs=-1, type=click.Choice(["structure", "tracks", "decoding", "prolines", "precision", "confidence"])
)
@click.option("--model", "models", multiple=True, default=SHIPPED)
@click.option("--set", "sets", multiple=True, default=SETS)
@click.option("--skip-soluble", is_flag=True, help="In the membrane set, where they take most of the time.")
@click.option("--precision", default="auto")
@click.option("--device", default="auto")
@click.option("--threads", type=int)
def main(
    data: Path,
    parts: tuple[str, ...],
    models: tuple[str, ...],
    sets: tuple[str, ...],
    skip_soluble: bool,
    **runtime: Any,
) -> None:
    run = {
        "structure": partial(structure, sets=sets),
        "tracks": partial(tracks, skip_soluble=skip_soluble),
        "decoding": decoding,
        "prolines": prolines,
        "precision": precision,
        "confidence": confidence,
    }
    for part in parts or ["structure"]:
        run[part](data, models, **runtime)


if __name__ == "__main__":
    main()
