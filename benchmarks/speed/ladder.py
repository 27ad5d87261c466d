"""Draws accuracy against speed for the README."""

from pathlib import Path

from benchmarks.tables import recorded
from ssp.model.catalogue import SHIPPED

S4PRED = "S4PRED's shape"
_S4PRED_PUBLISHED_Q3 = 75.3
_DOCS = Path(__file__).parents[2] / "docs"


def draw_ladder() -> None:
    """From the recorded results."""
    from matplotlib.figure import Figure

    rates = {row["program"]: float(row["residues per CPU-second"]) for row in recorded("peers")}
    peers_q3 = {row["program"]: float(q3) for row in recorded("peers") if (q3 := row["Q3 on an eighth of CB513"])}
    scores = {row["model"]: float(row["Q3"].split()[0]) for row in recorded("structure") if row["set"] == "cb513"}
    ours = {name: scores[name] for name in SHIPPED}
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.plot([rates[name] for name in ours], list(ours.values()), "o-", color="#0072b2", label="ssp")
    peers = peers_q3 | {S4PRED: _S4PRED_PUBLISHED_Q3}
    axes.plot([rates[name] for name in peers], list(peers.values()), "s", color="#d55e00", label="peers")
    for name, q3 in (ours | peers).items():
        label = "S4PRED (published Q3; a stand-in's speed)" if name == S4PRED else name
        axes.annotate(label, (rates[name], q3), xytext=(6, 5), textcoords="offset points", fontsize=9)
    axes.set(xscale="log", xlabel="residues per CPU-second", ylabel="Q3 on CB513, %")
    axes.margins(0.1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(_DOCS / "images/ladder.png", dpi=110)
