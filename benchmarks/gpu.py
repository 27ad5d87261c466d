"""The human proteome through each model on a CUDA device, as a whole command.

python -m benchmarks.gpu DATA [--model NAME]...
"""

from pathlib import Path

import click

from benchmarks.speed.measure import SSP, measure
from benchmarks.tables import print_header, print_row
from ssp.model.catalogue import SHIPPED


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "models", multiple=True, default=SHIPPED)
def main(data: Path, models: tuple[str, ...]) -> None:
    print_header("The human proteome on a GPU", "model", "s")
    for model in models:
        cost = measure(*SSP, "predict", data / "unlabelled/human_proteome.fasta.gz", "-m", model, "--device", "cuda")
        print_row(model, f"{cost.wall:.0f}")


if __name__ == "__main__":
    main()
