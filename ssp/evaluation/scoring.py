"""From a model, a file of predictions or ready predictions to scores."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from ssp.compute.progress import progress
from ssp.core.errors import InputError
from ssp.core.known_targets import known_target
from ssp.core.prediction import Prediction
from ssp.core.records import Chain, Protein
from ssp.core.targets import SS3, SS8, Target
from ssp.evaluation.matching import match_predictions
from ssp.evaluation.measures import Measures, Pair
from ssp.evaluation.scores import Scores
from ssp.evaluation.summary import summarise
from ssp.homology.relatives import count_homologues
from ssp.read.tool_predictions import PredictionFile
from ssp.read.tool_records import StatedPrediction
from ssp.storage.files import PathLike

if TYPE_CHECKING:
    from ssp.model.model import Model


def evaluate(
    model: Model, chains: Iterable[Chain], *, training_set: Iterable[Chain | Protein] | None = None, seed: int = 0
) -> Scores:
    """Predict labelled chains, and score every target that the model and the chains share.

    Parameters
    ----------
    training_set
        Count the chains that have a homologue among these, with MMseqs2. For a model that keeps no fingerprints
        of its training sequences, these also tell ``trained_on``.
    seed
        Of the bootstrap.

    Examples
    --------
    >>> scores = ssp.evaluate(ssp.load("classic"), ssp.read_dataset("data/labelled.tsv")[:5])
    >>> low, high = scores.intervals["q3"]
    >>> 50 < low < scores.q3 < high
    True
    """
    chains = scorable_chains(chains)
    chains = _labelled_with(chains, _label_names(_with_coarser(model.targets), chains).values())
    homologues = None
    if training_set is not None:
        training_set = list(training_set)
        homologues = count_homologues(chains, training_set, threads=model.runtime.threads)
    scores = score_predictions(model.predict_many(chains), chains, seed=seed)
    return scores.described(trained_on=count_trained_on(model, chains, training_set), homologues=homologues)


def evaluate_file(path: PathLike | PredictionFile, chains: Iterable[Chain], *, seed: int = 0) -> Scores:
    """Score the predictions that any tool saved in a file or a folder. The format follows from the content.

    Examples
    --------
    >>> chains = ssp.read_dataset("data/labelled.tsv")[:5]
    >>> ssp.evaluate_file("data/labelled.tsv", chains).q3
    100.0
    """
    chains = scorable_chains(chains)
    file = path if isinstance(path, PredictionFile) else PredictionFile(path)
    predictions = file.predictions(_labelled_targets(chains))
    names = list(dict.fromkeys(name for prediction in predictions for name in prediction.tracks))
    if not names:
        raise InputError(f"{file.name} has no prediction of {' or '.join(_with_coarser(_labelled_targets(chains)))}")
    chains = _labelled_with(chains, _label_names(names, chains).values())
    return _score(match_predictions(predictions, chains, file.name), chains, seed).described(model=file.name)


def score_predictions(predictions: Iterable[Prediction], chains: Iterable[Chain], *, seed: int = 0) -> Scores:
    """Score one prediction for each chain, in the same order. Predictions are consumed as they come.

    Examples
    --------
    >>> chains = ssp.read_dataset("data/labelled.tsv")[:5]
    >>> ssp.score_predictions(ssp.load("classic").predict_many(chains), chains).chains
    5
    """
    return _score(predictions, list(chains), seed)


def scorable_chains(chains: Iterable[Chain]) -> list[Chain]:
    """The chains that are not wholly masked."""
    scorable = []
    for chain in chains:
        if not isinstance(chain, Chain):
            raise InputError("scoring needs labelled chains, as ssp.read_dataset gives them")
        if any("1" in labels.mask for labels in chain.observed):
            scorable.append(chain)
    if not scorable:
        raise InputError("there is nothing to score: no chain has a residue that is not masked")
    return scorable


def count_trained_on(
    model: Model, chains: Sequence[Chain], training_set: Iterable[Chain | Protein] | None
) -> int | None:
    """None if neither the model's fingerprints nor a training set can tell."""
    seen = [model.has_seen(chain.sequence) for chain in chains]
    if None not in seen:
        return seen.count(True)
    if training_set is None:
        return None
    sequences = {chain.sequence for chain in training_set}
    return sum(known or chain.sequence in sequences for chain, known in zip(chains, seen, strict=True))


def _score(predictions: Iterable[Prediction | StatedPrediction], chains: list[Chain], seed: int) -> Scores:
    scorable = scorable_chains(chains)
    measured: dict[str, Measures] = {}
    label_names: dict[str, str] = {}
    origin: dict[str, Any] = {}
    with progress("Scoring", sum(len(chain.sequence) for chain in chains), "residues") as advance:
        for row, (prediction, chain) in enumerate(_in_step(predictions, chains)):
            if not row:
                label_names = _label_names(prediction.tracks, scorable)
                tracks, origin = prediction.tracks.keys(), _origin_of(prediction)
            if prediction.tracks.keys() != tracks:
                raise InputError(f"prediction {prediction.id!r} has other states than the ones before it")
            for name, label_name in label_names.items():
                if (labels := chain.labels_of(label_name)) and "1" in labels.mask:
                    pair = Pair(row, chain, labels, prediction.tracks[name])
                    if name not in measured:
                        measured[name] = Measures(pair)
                    measured[name].add(pair)
            advance(len(chain.sequence))
    groups = _as_reported({label_names[name]: measured[name] for name in label_names})
    first, *further = (summarise(group, chains, seed) for group in groups)
    return replace(first, targets={scores.alphabet: scores for scores in further}).described(**origin)


def _in_step(predictions: Iterable[Any], chains: list[Chain]) -> Iterator[tuple[Any, Chain]]:
    for prediction, chain in zip_longest(predictions, chains):
        if prediction is None or chain is None:
            raise InputError(f"there are {'more' if chain is None else 'fewer'} predictions than chains")
        if prediction.sequence != chain.sequence:
            raise InputError(f"prediction {prediction.id!r} is not of the sequence of chain {chain.id!r}")
        yield prediction, chain


def _origin_of(prediction: Prediction | StatedPrediction) -> dict[str, Any]:
    if not (origin := prediction.origin):
        return {}
    return {"model": origin.model, "weights": origin.weights or None, "precision": origin.precision or None}


def _as_reported(measured: dict[str, Measures]) -> list[dict[str, Measures]]:
    """A group for each target. Eight states join three, if every chain with three has them."""
    groups = {name: {name: measures} for name, measures in measured.items() if name != SS8.name}
    if SS8.name in measured and measured[SS8.name].rows == measured[SS3.name].rows:
        groups[SS3.name][SS8.name] = measured[SS8.name]
    return list(groups.values())


def _labelled_targets(chains: Sequence[Chain]) -> list[Target]:
    return list(dict.fromkeys(labels.target for chain in chains for labels in chain.observed if "1" in labels.mask))


def _with_coarser(targets: Iterable[Target]) -> list[str]:
    """The names of the targets and of those that follow from them."""
    both = (each for target in targets for each in (target, target.coarser.target if target.coarser else None))
    return list(dict.fromkeys(target.name for target in both if target is not None))


def _label_names(tracks: Collection[str], chains: Sequence[Chain]) -> dict[str, str]:
    """The labels that each track is scored against. A lone track of the user's own takes a lone column of any name."""
    labelled = _with_coarser(_labelled_targets(chains))
    if shared := {name: name for name in tracks if name in labelled}:
        return shared
    both = [*tracks, *labelled]
    if len(both) == 2 and SS3.name not in both and not all(map(known_target, both)):
        return dict(zip(tracks, labelled, strict=True))
    raise InputError(
        f"the predictions are of {', '.join(tracks)}, but the chains are labelled with {', '.join(labelled)}"
    )


def _labelled_with(chains: list[Chain], names: Collection[str]) -> list[Chain]:
    return [chain for chain in chains if any((each := chain.labels_of(name)) and "1" in each.mask for name in names)]
