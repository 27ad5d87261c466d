"""The text that ``ssp models`` shows. Every figure in it is read from the model files."""

from ssp.encoders.esm_weights import CHECKPOINTS
from ssp.model.catalogue import DEFAULT, SHIPPED, load
from ssp.model.model import Model


def listing() -> str:
    """The shipped models, from the fastest to the most accurate."""
    lines = [f"{'model':<19}{'states':<8}{'estimated KL':<14}download"]
    for name in SHIPPED:
        model = load(name)
        title = f"{name} (default)" if name == DEFAULT else name
        download = f"{CHECKPOINTS[name].megabytes:,} MB" if name in CHECKPOINTS else "none"
        estimate = model.contents.ensembles[0].training["kept"]["estimate"]
        lines.append(f"{title:<19}{len(model.alphabet):<8}{estimate:<14.3f}{download}")
    return "\n".join(
        [*lines, "", "From the fastest to the most accurate. KL compares only at equal numbers of states."]
    )


def description(model: Model) -> str:
    encoder, ensemble, training = (
        model.contents.encoder,
        model.contents.ensembles[0],
        model.contents.ensembles[0].training,
    )
    recipe, kept = training["recipe"], training["kept"]
    members, hidden, inputs = ensemble.weights["hidden"].shape
    facts = {
        "model": model.name,
        "states": f"{model.alphabet.letters} ({model.alphabet.name})",
        "encoder": f"{encoder.name}, revision {encoder.revision}",
        "ensemble": f"{members} × {inputs}-{hidden}-{len(model.alphabet)}, pooled by {ensemble.pool.upper()}",
        "trained on": f"{training['chains']:,} chains, {training['residues']:,} scored residues",
        "training": f"method {recipe['method']}, {recipe['schedule']} schedule, seed {recipe['seed']}",
        "kept epoch": f"{kept['epoch']} of {training['history'][-1]['epoch']}",
        "member error": f"{kept['member_error']:.4f}",
        "ambiguity": f"{kept['ambiguity']:.4f}",
        "estimated error": f"{kept['estimate']:.4f}",
    }
    return "\n".join(f"{name:<17}{value}" for name, value in facts.items())
