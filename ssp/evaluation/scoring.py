"""From a model, a file of predictions or ready predictions to scores."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from ssp.compute.progress import progress
from ssp.core.errors import InputError
from ssp.core.records import Chain, fingerprint
from ssp.core.targets import SS3, SS8, States
from ssp.evaluation.matching import match_predictions
from ssp.evaluation.measures import AnyPrediction, Batch, Measures, shared_alphabets
from ssp.evaluation.scores import Scores, class_scores, confusion_table
from ssp.evaluation.tallies import Tally, bootstrap, central_interval, join
from ssp.homology.relatives import count_homologues
from ssp.read.tool_predictions import read_foreign
from ssp.storage.files import PathLike, display_name

if TYPE_CHECKING:
    from ssp.model.model import Model

_BATCH_RESIDUES = 100_000

# Where the measures go by other names in Scores.
_FIGURE_NAMES = {
    SS3: {"accuracy": "q3", "kl": "kl3"},
    SS8: {"accuracy": "q8", "sov": "sov8", "sov_refine": "sov8_refine", "ece": "ece8"},
}


def evaluate(
    model: "Model", chains: Iterable[Chain], *, training_set: Iterable[Chain] | None = None, seed: int = 0
) -> Scores:
    """Predict labelled chains and score the result.

    Parameters
    ----------
    training_set
        Count the chains that have a homologue among these, with MMseqs2.
    seed
        Of the bootstrap.
    """
    chains = scorable_chains(chains)
    homologues = None
    if training_set is not None:
        homologues = count_homologues(chains, training_set, threads=model.runtime.threads)
    scores = score_predictions(model.predict_many(chains), chains, seed=seed)
    trained_on = sum(model.has_seen(chain.sequence) for chain in chains)
    return replace(scores, model=model.name, trained_on=trained_on, homologues=homologues)


def evaluate_file(path: PathLike, chains: Iterable[Chain], *, seed: int = 0) -> Scores:
    """Score any tool's predictions, in a table, a ``.ss2`` file or a folder of ``.ss2`` files."""
    chains = scorable_chains(chains)
    alphabet = chains[0].alphabet
    predictions = read_foreign(path, own_labels=None if alphabet.is_structure else alphabet)
    scores = score_predictions(match_predictions(predictions, chains, display_name(path)), chains, seed=seed)
    return replace(scores, model=display_name(path))


def score_predictions(predictions: Iterable[AnyPrediction], chains: Iterable[Chain], *, seed: int = 0) -> Scores:
    """Score one prediction for each chain, in the same order. Predictions are consumed as they come."""
    chains = list(chains)
    scorable = scorable_chains(chains)
    observed = {chain.alphabet for chain in scorable}
    parts: dict[States, list[Measures]] = {}
    with progress("Scoring", sum(len(chain.mask) for chain in scorable), "residues") as advance:
        for batch in _batches(predictions, chains):
            first = batch.predictions[0]
            for alphabet in shared_alphabets(first.alphabet, observed):
                parts.setdefault(alphabet, []).append(batch.measure(alphabet))
            advance(sum(len(chain.mask) for chain in batch.chains))
    tallies = _named_tallies(parts)
    samples = bootstrap(tallies, seed) if len(scorable) > 1 else {}
    values: dict[str, Any] = {name: tally.value() for name, tally in tallies.items()}
    for alphabet, measures in parts.items():
        suffix = "8" if alphabet == SS8 else ""
        confusion: Any = sum(part.confusion for part in measures)
        class_sov: Any = sum(part.class_sov for part in measures)
        values[f"classes{suffix}"] = class_scores(alphabet.letters, confusion, class_sov)
        values[f"confusion{suffix}"] = confusion_table(alphabet.letters, confusion)
    return Scores(
        model=first.model,
        alphabet=alphabet.name,
        chains=len(scorable),
        residues=int(confusion.sum()),
        intervals={name: central_interval(sample) for name, sample in samples.items()},
        _tallies=tallies,
        _fingerprint=fingerprint(" ".join(str(fingerprint(each.sequence + each.mask)) for each in scorable)),
        **values,
    )


def scorable_chains(chains: Iterable[Chain]) -> list[Chain]:
    """The chains that are not wholly masked."""
    scorable = []
    for chain in chains:
        if not isinstance(chain, Chain):
            raise InputError("scoring needs labelled chains, as ssp.read_dataset gives them")
        if not len(chain.sequence) == len(chain.labels) == len(chain.mask):
            raise InputError(f"chain {chain.id!r}: its sequence, labels and mask differ in length")
        if "1" in chain.mask:
            scorable.append(chain)
    if not scorable:
        raise InputError("there is nothing to score: no chain has a residue that is not masked")
    return scorable


def _batches(predictions: Iterable[AnyPrediction], chains: list[Chain]) -> Iterator[Batch]:
    pairs: list[tuple[AnyPrediction, Chain]] = []
    residues, alphabet = 0, None
    for prediction, chain in zip_longest(predictions, chains):
        if prediction is None or chain is None:
            raise InputError(f"there are {'more' if chain is None else 'fewer'} predictions than chains")
        if prediction.sequence != chain.sequence:
            raise InputError(f"prediction {prediction.id!r} is not of the sequence of chain {chain.id!r}")
        alphabet = alphabet or prediction.alphabet
        if prediction.alphabet != alphabet:
            raise InputError(f"prediction {prediction.id!r} has other states than the ones before it")
        if "1" in chain.mask:
            pairs.append((prediction, chain))
            residues += len(chain.mask)
        if residues >= _BATCH_RESIDUES:
            yield Batch(pairs)
            pairs, residues = [], 0
    if pairs:
        yield Batch(pairs)


def _named_tallies(parts: dict[States, list[Measures]]) -> dict[str, Tally]:
    tallies = {}
    for alphabet, measures in parts.items():
        for name in measures[0].tallies:
            figure = _FIGURE_NAMES.get(alphabet, {}).get(name, name)
            tallies[figure] = join([part.tallies[name] for part in measures])
    if "kl3" in tallies:
        tallies.setdefault("kl", tallies["kl3"])
    return tallies
