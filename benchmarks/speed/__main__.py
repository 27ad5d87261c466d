"""Times every feature, and the peers, on an idle machine. With no PART or baseline, all parts.

python -m benchmarks.speed DATA [PART]... [--baseline CHECKOUT]
"""

import os
import tempfile
from pathlib import Path

import click

from benchmarks.speed import baseline, jobs, peers, prediction
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.measure import command, library, measure
from ssp.model.catalogue import SHIPPED

PARTS = {
    part.__name__: part
    for part in (
        peers.peers,
        peers.transformers,
        prediction.startup,
        prediction.sizes,
        prediction.interfaces,
        prediction.tracks,
        prediction.threads,
        prediction.scaling,
        prediction.formats,
        jobs.training,
        jobs.msa,
        jobs.dataset,
        jobs.meta,
    )
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PART]...")
@click.option("--model", "models", multiple=True, type=click.Choice(SHIPPED), default=SHIPPED)
@click.option(
    "--baseline",
    "checkout",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="An earlier checkout to compare with.",
)
def main(data: Path, parts: tuple[str, ...], models: tuple[str, ...], checkout: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SSP_CACHE"] = scratch  # so that training pays for its embeddings
        inputs = Inputs(data, Path(scratch))
        for model in models:  # the first use of a model builds its graph
            for run in (command, library):
                measure(*run(model, inputs.write("one", ["MKV"]).path, 1))
        if checkout:
            baseline.against(checkout, inputs, list(models))
        for name in parts if parts or checkout else PARTS:
            PARTS[name](inputs, list(models))


main()
