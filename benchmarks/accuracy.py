"""Each model's scores on the validation and test sets.

python -m benchmarks.accuracy DATA [--model NAME]... [--set NAME]...
"""

from pathlib import Path

import click

import ssp
from benchmarks.tables import print_header, print_row
from ssp.model.catalogue import SHIPPED

SETS = ("valid_pdb", "test/cb513", "test/new364", "test/ts115", "test/casp12", "test/cb513_domains")


def with_interval(scores: ssp.Scores, figure: str) -> str:
    if (value := getattr(scores, figure)) is None:
        return ""
    low, high = scores.intervals[figure]
    return f"{value:.2f} ({low:.1f}–{high:.1f})"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "models", multiple=True, default=SHIPPED)
@click.option("--set", "sets", multiple=True, default=SETS)
@click.option("--precision", default="auto")
@click.option("--device", default="auto")
@click.option("--threads", type=int)
def main(data: Path, models: tuple[str, ...], sets: tuple[str, ...], **runtime: str) -> None:
    print_header("Accuracy", "model", "set", "Q3", "Q8", "SOV'99", "calibration error", "KL", "estimated KL")
    for name in models:
        model = ssp.load(name, **runtime)
        estimate = model.contents.ensembles[0].training["kept"]["estimate"]
        for part in sets:
            scores = ssp.evaluate(model, ssp.read_dataset(data / f"{part}.tsv.gz"))
            figures = (with_interval(scores, figure) for figure in ("q3", "q8", "sov"))
            print_row(name, Path(part).name, *figures, f"{scores.ece:.3f}", f"{scores.kl:.3f}", f"{estimate:.3f}")


if __name__ == "__main__":
    main()
