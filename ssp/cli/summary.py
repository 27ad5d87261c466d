"""The text that ``ssp models`` shows. Every figure in it is read from the model files."""

import math
import os
from contextlib import suppress

from ssp.core.errors import SetupError
from ssp.core.targets import States, Target
from ssp.encoders.esm_weights import CHECKPOINTS, downloaded_weights, find_weights
from ssp.model.catalogue import DEFAULT, SHIPPED, load
from ssp.model.ensemble import Ensemble
from ssp.model.model import Model
from ssp.storage.cache import cached_bytes

_LEGEND = """From the fastest to the most accurate. A model of ss8 gives ss3 too.
A model is downloaded, and compiled into the cache, on first use or by `ssp models --fetch NAME`."""


def listing(esm_folder: str | None) -> str:
    """The shipped models, from the fastest to the most accurate."""
    lines = [f"{'model':<19}{'download':<22}{'in the cache':<14}predicts"]
    for name in SHIPPED:
        title, model = f"{name} (default)" if name == DEFAULT else name, load(name)
        size = cached_bytes("graphs", model.contents.encoder.name)
        cached = f"{math.ceil(size / 1e6):,} MB" if size else "nothing"
        targets = ", ".join(target.name for target in model.targets)
        lines.append(f"{title:<19}{_download(name, esm_folder):<22}{cached:<14}{targets}")
    return "\n".join([*lines, "", _LEGEND])


def _download(name: str, esm_folder: str | None) -> str:
    if not (checkpoint := CHECKPOINTS.get(name)):
        return "none"
    found = None
    with suppress(SetupError):  # the folder lacks this model
        folder = esm_folder or os.environ.get("SSP_ESM_FOLDER")
        found = find_weights(checkpoint, folder) if folder else downloaded_weights(checkpoint)
    # A folder's one file may be that of another size.
    here = found and math.isclose(found.stat().st_size, checkpoint.megabytes * 1e6, rel_tol=0.1)
    return f"{checkpoint.megabytes:,} MB, {'downloaded' if here else 'needed'}"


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
