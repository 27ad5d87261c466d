"""The figures that users are shown are those that the benchmarks recorded, for the weights that ship."""

import re
from pathlib import Path

import pytest

import ssp
from benchmarks.tables import recorded
from ssp.cli import advice
from ssp.model.catalogue import SHIPPED

ROOT = Path(__file__).parents[1]


def cells_of(page, first):
    """Of each table row that starts with this cell."""
    rows = re.findall(rf"^\| {re.escape(first)}[^|]*\|(.*)\|$", (ROOT / page).read_text(), re.MULTILINE)
    return [[cell.strip() for cell in row.split("|")] for row in rows]


def q3(model, part="cb513"):
    (row,) = (row for row in recorded("structure") if (row["model"], row["set"]) == (model, part))
    return float(row["Q3"].split()[0])


def rate(program):
    return next(float(row["residues per CPU-second"]) for row in recorded("peers") if row["program"] == program)


@pytest.mark.parametrize("name", SHIPPED)
def test_the_readmes_row(name):
    ((shown_q3, shown_rate, _),) = cells_of("README.md", f"`{name}`")
    assert shown_q3 == f"{q3(name):.1f}"
    assert float(shown_rate.replace(",", "")) == float(f"{rate(name):.2g}")


def test_the_readmes_ratio_to_s4preds_shape():
    (shown,) = re.findall(r"(\d+) times as fast", (ROOT / "README.md").read_text())
    assert int(shown) == pytest.approx(rate("compact") / rate("S4PRED's shape"), rel=0.05)


@pytest.mark.parametrize("name", SHIPPED)
def test_the_manuals_q3(name):
    (row,) = (cells for cells in cells_of("docs/models.md", f"`{name}`") if len(cells) == 4)
    assert [cell.split()[0] for cell in (row[0], row[-1])] == [f"{q3(name, part):.1f}" for part in ("cb513", "new364")]


def test_the_tip():
    large, default, times = map(int, re.search(r"(\d+)%.* (\d+)%.* (\d+) times", advice._ADVICE).groups())
    assert (large, default) == (round(q3("esm2-650m")), round(q3("compact")))
    assert times == pytest.approx(rate("compact") / rate("esm2-650m"), rel=0.25)


def test_how_often_each_digit_is_right():
    rows = [row for row in recorded("confidence") if row["model"] == "compact"]
    for column in ("% right", "% of residues"):
        assert cells_of("docs/reading.md", column) == [[row[column] for row in rows]]


def test_the_scores_are_of_the_shipped_weights():
    scored = {(row["model"], row["weights"]) for row in recorded("structure") + recorded("tracks")}
    assert scored == {(name, ssp.load(name).contents.digest) for name in SHIPPED}
