"""Member error, ambiguity and the estimate by epoch, like the dissertation's figure 11.2."""

from pathlib import Path

from ssp.core.errors import InputError, import_extra
from ssp.model.model import Model
from ssp.storage.files import PathLike, atomic_path
from ssp.storage.publish import publishing
from ssp.training.plans import names_of

_SUFFIXES = (".png", ".svg", ".pdf")


def check_plot(path: PathLike) -> None:
    """Raise now, and not after a long run, if the plot could not be drawn."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(_SUFFIXES)}")
    import_extra("matplotlib", "plot")


def plot_history(model: Model, path: PathLike) -> None:
    """Draw how the training of each of the model's ensembles went, side by side.

    Parameters
    ----------
    model : Model
    path : str or path
        Ends in .png, .svg or .pdf.

    Examples
    --------
    >>> ssp.plot_history(ssp.load("classic"), "errors.svg")
    """
    check_plot(path)
    from matplotlib.figure import Figure

    ensembles = model.contents.ensembles
    figure = Figure(figsize=(2 + 4 * len(ensembles), 4.5), layout="constrained")
    panels = figure.subplots(2, len(ensembles), sharex="col", height_ratios=(2, 1), squeeze=False)
    for ensemble, (errors, ambiguity) in zip(ensembles, panels.T, strict=True):
        training = ensemble.training
        curves = {name: [row[name] for row in training["history"]] for name in training["kept"]}
        errors.plot("epoch", "member_error", ".-", data=curves, color="#0072b2", label="member error, held out")
        errors.plot("epoch", "estimate", ".-", data=curves, color="#d55e00", label="estimated ensemble error")
        errors.axvline(training["kept"]["epoch"], color="grey", linestyle=":", label="kept")
        errors.set_title(names_of(ensemble.targets), parse_math=False)
        errors.set_ylabel("error")
        ambiguity.plot("epoch", "ambiguity", ".-", data=curves, color="#009e73")
        ambiguity.set(xlabel="epoch", ylabel="ambiguity")
    panels[0, 0].legend(frameon=False)
    with publishing({path: "plot"}), atomic_path(path) as scratch:
        figure.savefig(scratch, format=Path(path).suffix[1:].lower(), dpi=150)
