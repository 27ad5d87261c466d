"""Every figure that an evaluation can give, in the order shown. docs/evaluation.md defines them."""

from typing import NamedTuple


class Figure(NamedTuple):
    """``counted``: a per cent of things few enough to show as a count. ``merit``: fit to rank two predictors by."""

    caption: str
    decimals: int = 2
    counted: bool = False
    merit: bool = True


FIGURES = {
    "q3": Figure("Q3 (%)"),
    "accuracy": Figure("Accuracy (%)"),
    "baseline": Figure("  always the commonest label", merit=False),
    "q8": Figure("Q8 (%)"),
    "baseline8": Figure("  always the commonest label", merit=False),
    "auc": Figure("AUC", 4),
    "average_precision": Figure("Average precision", 4),
    "mcc": Figure("MCC", 4),
    "pearson": Figure("Pearson's r", 4),
    "spearman": Figure("Spearman's rho", 4),
    "mae": Figure("Mean absolute error", 4),
    "mean_error": Figure("Mean signed error", 4),
    "helical_proteins": Figure("Helical membrane proteins found (%)", counted=True),
    "barrels": Figure("Barrels found (%)", counted=True),
    "false_membrane_proteins": Figure("False membrane proteins (%)", counted=True),
    "helix_recall": Figure("Membrane helices found (%)", counted=True),
    "helix_precision": Figure("Predicted helices that are right (%)", counted=True),
    "strand_recall": Figure("Membrane strands found (%)", counted=True),
    "strand_precision": Figure("Predicted strands that are right (%)", counted=True),
    "signal_peptides": Figure("Signal peptides found (%)", counted=True),
    "false_signal_peptides": Figure("False signal peptides (%)", counted=True),
    "sov": Figure("SOV'99 (%)"),
    "sov_refine": Figure("SOV_refine (%)"),
    "sov8": Figure("SOV'99, 8 states (%)"),
    "sov8_refine": Figure("SOV_refine, 8 states (%)"),
    "kl": Figure("KL (nats)", 4),
    "kl3": Figure("KL, 3 states (nats)", 4),
    "ambiguity": Figure("Ambiguity (nats)", 4, merit=False),
    "ece": Figure("Calibration error", 4),
    "ece8": Figure("Calibration error, 8 states", 4),
}

# Three and eight states are reported as one target, so their figures need names that tell them apart.
STRUCTURE_NAMES = {
    "ss3": {"accuracy": "q3", "kl": "kl3"},
    "ss8": {"accuracy": "q8", "baseline": "baseline8", "sov": "sov8", "sov_refine": "sov8_refine", "ece": "ece8"},
}
