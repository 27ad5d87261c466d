"""Draws accuracy against speed for the README."""

import re
from pathlib import Path

S4PRED = "S4PRED's shape"
_S4PRED_PUBLISHED_Q3 = 75.3
_DOCS = Path(__file__).parents[2] / "docs"


def draw_ladder(rates: dict[str, float], peers_q3: dict[str, float]) -> None:
    """ssp's own Q3 comes from the table that benchmarks.accuracy made for docs/models.md."""
    from matplotlib.figure import Figure

    rows = re.findall(r"^\| (\S+) \| cb513 \| ([\d.]+)", (_DOCS / "models.md").read_text(), re.MULTILINE)
    ours = {name: float(q3) for name, q3 in rows if name in rates}
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.plot([rates[name] for name in ours], list(ours.values()), "o-", color="#0072b2", label="ssp")
    peers = peers_q3 | {S4PRED: _S4PRED_PUBLISHED_Q3}
    axes.plot([rates[name] for name in peers], list(peers.values()), "s", color="#d55e00", label="peers")
    for name, q3 in (ours | peers).items():
        label = "S4PRED (published Q3)" if name == S4PRED else name
        axes.annotate(label, (rates[name], q3), xytext=(6, 5), textcoords="offset points", fontsize=9)
    axes.set(xscale="log", xlabel="residues per CPU-second", ylabel="Q3 on CB513, %")
    axes.margins(0.1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(_DOCS / "images/ladder.png", dpi=110)
