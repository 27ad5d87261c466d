"""Member error, ambiguity and the estimate by epoch, like the dissertation's figure 11.2."""

from pathlib import Path

from ssp.core.errors import InputError, import_extra
from ssp.model.model import Model
from ssp.storage.files import PathLike, atomic_path, check_writable

_SUFFIXES = (".png", ".svg", ".pdf")


def check_plot(path: PathLike) -> None:
    """Raise now whatever would stop :func:`plot_history` after a long run."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(_SUFFIXES)}")
    import_extra("matplotlib", "plot")
    check_writable(path)


def plot_history(model: Model, path: PathLike) -> None:
    """Draw how the model's training went."""
    check_plot(path)
    from matplotlib.figure import Figure

    training = model.contents.ensembles[0].training
    curves = {name: [row[name] for row in training["history"]] for name in training["kept"]}
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    errors, ambiguity = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    errors.plot("epoch", "member_error", ".-", data=curves, color="#0072b2", label="member error, held out")
    errors.plot("epoch", "estimate", ".-", data=curves, color="#d55e00", label="estimated ensemble error")
    errors.axvline(training["kept"]["epoch"], color="grey", linestyle=":", label="kept")
    errors.set_ylabel("error")
    errors.legend(frameon=False)
    ambiguity.plot("epoch", "ambiguity", ".-", data=curves, color="#009e73")
    ambiguity.set(xlabel="epoch", ylabel="ambiguity")
    with atomic_path(path) as scratch:
        figure.savefig(scratch, format=Path(path).suffix[1:].lower(), dpi=150)
