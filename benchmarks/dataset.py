"""``ssp dataset`` with two workers, against bare mkdssp over the same files one after another.

python -m benchmarks.dataset data/structures
"""

from functools import partial
from statistics import median

import click

from benchmarks.speed.measure import SSP, measure, take_turns
from ssp.structures.mkdssp import mkdssp_version
from ssp.structures.sources import find_structures


def one_after_another(commands: list[list[str]], *, check: bool) -> tuple[float, float]:
    """Wall and CPU seconds."""
    costs = [measure(*command, check=check) for command in commands]
    return sum(cost.wall for cost in costs), sum(cost.cpu for cost in costs)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True))
@click.option("--repeats", type=click.IntRange(min=1), default=5, show_default=True)
def main(folder: str, repeats: int) -> None:
    files = [str(file.absolute()) for file in find_structures([folder]) if ".dssp" not in file.suffixes]
    ours = [*SSP, "dataset", "--threads", "2", *files]
    contenders = {
        "bare mkdssp": [["mkdssp", "--output-format=dssp", file] for file in files],
        "ssp dataset": [ours],
        "ssp dataset --no-cluster": [[*ours, "--no-cluster"]],
    }
    # Bare mkdssp refuses some real files. That only saves it time, so its failures are let pass.
    jobs = [partial(one_after_another, commands, check=name.startswith("ssp")) for name, commands in contenders.items()]
    print(f"{len(files)} files, {mkdssp_version()}, medians of {repeats}")
    print(f"{'':26}{'wall s':>8}{'CPU s':>8}")
    for name, times in zip(contenders, take_turns(jobs, repeats), strict=True):
        wall, cpu = map(median, zip(*times, strict=True))
        print(f"{name:26}{wall:8.2f}{cpu:8.2f}")


if __name__ == "__main__":
    main()
