"""The text that ``ssp models`` shows. Every figure in it is read from the model files."""

from ssp.core.targets import States, Target
from ssp.encoders.esm_weights import CHECKPOINTS, downloaded_weights
from ssp.model.catalogue import DEFAULT, SHIPPED, load
from ssp.model.ensemble import Ensemble
from ssp.model.model import Model


def listing() -> str:
    """The shipped models, from the fastest to the most accurate."""
    lines = [f"{'model':<19}{'download':<22}predicts"]
    for name in SHIPPED:
        title = f"{name} (default)" if name == DEFAULT else name
        lines.append(f"{title:<19}{_download(name):<22}{', '.join(target.name for target in load(name).targets)}")
    return "\n".join([*lines, "", "From the fastest to the most accurate. A model of ss8 gives ss3 too."])


def _download(name: str) -> str:
    if name not in CHECKPOINTS:
        return "none"
    return f"{CHECKPOINTS[name].megabytes:,} MB" + ", downloaded" * bool(downloaded_weights(CHECKPOINTS[name]))


def description(model: Model) -> str:
    encoder = model.contents.encoder
    about = {
        "model": model.name,
        "weights": model.contents.digest,
        "encoder": f"{encoder.name}, revision {encoder.revision}",
    }
    blocks = [about, *map(_facts, model.contents.ensembles)]
    return "\n\n".join("\n".join(f"{name:<17}{value}" for name, value in facts.items()) for facts in blocks)


def _facts(ensemble: Ensemble) -> dict[str, str]:
    training = ensemble.training
    recipe, kept = training["recipe"], training["kept"]
    members, hidden, inputs = ensemble.weights["hidden"].shape
    outputs = sum(map(len, ensemble.targets))
    caveat = "".join(f"; a lower bound, since {reason}" for reason in training.get("lower_bound", []))
    return {
        "predicts": ", ".join(map(_classes, ensemble.targets)),
        "ensemble": f"{members} × {inputs}-{hidden}-{outputs}, pooled by {ensemble.pool.upper()}",
        "trained on": f"{training['chains']:,} chains, {training['residues']:,} scored residues",
        "training": f"method {recipe['method']}, {recipe['schedule']} schedule, seed {recipe['seed']}",
        "kept epoch": f"{kept['epoch']} of {training['history'][-1]['epoch']}",
        "member error": f"{kept['member_error']:.4f}",
        "ambiguity": f"{kept['ambiguity']:.4f}",
        "estimated error": f"{kept['estimate']:.4f}{caveat}",
    }


def _classes(target: Target) -> str:
    return f"{target.name} ({target.letters if isinstance(target, States) else f'{len(target)} bins'})"
