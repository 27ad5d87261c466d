"""Times every feature, and the peers, on an idle machine. With no PART, all of them.

python -m benchmarks.speed DATA [PART]...
"""

import os
import tempfile
from pathlib import Path

import click

from benchmarks.speed import jobs, peers, prediction
from benchmarks.speed.inputs import Inputs
from ssp.model.catalogue import SHIPPED

PARTS = {
    part.__name__: part
    for part in (
        peers.peers,
        peers.transformers,
        prediction.startup,
        prediction.sizes,
        prediction.interfaces,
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
def main(data: Path, parts: tuple[str, ...], models: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SSP_CACHE"] = scratch  # so that training pays for its embeddings
        inputs = Inputs(data, Path(scratch))
        for name in parts or PARTS:
            PARTS[name](inputs, list(models))


main()
