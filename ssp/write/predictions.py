"""The library's way to save predictions."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from ssp.core.errors import InputError
from ssp.core.prediction import Prediction
from ssp.core.targets import Target
from ssp.storage.devices import is_stream
from ssp.storage.files import PathLike
from ssp.storage.publish import FOLDER, Inputs, publishing
from ssp.storage.staging import Stage
from ssp.write.folder import FileOrFolderSink, FolderSink
from ssp.write.plan import Output, check_targets, plan_outputs
from ssp.write.streams import FileSink, OneProteinSink, Sink


def write_predictions(
    predictions: Prediction | Iterable[Prediction],
    *paths: PathLike,
    format: str | Sequence[str] = (),
    inputs: Iterable[PathLike] = (),
    colour_by: str = "",
) -> None:
    """Stream one model's predictions to every path, in one pass. Outputs appear whole or not at all.

    Parameters
    ----------
    paths
        Files or folders; ``-``, or none, is standard output. They are opened before ``predictions`` is read.
    format
        One for each path, or several for one folder. By default each path's suffix chooses, and a terminal
        gets ``view``.
    inputs
        Files that must not be replaced.
    colour_by
        The track that a ``pymol`` or ``chimerax`` script shows; by default, the main one.

    Examples
    --------
    >>> prediction = ssp.load("classic").predict(("demo", "MKTAYIAKQRQISFVK"))
    >>> ssp.write_predictions(prediction, "all.tsv.gz", "all.h5")
    >>> [p.id for p in ssp.read_predictions("all.h5")]
    ['demo']
    """
    outputs = plan_outputs(paths, [format] if isinstance(format, str) else format, colour_by)
    inputs = list(inputs)
    kinds = [(output.path, FOLDER if output.is_folder else "predictions") for output in outputs]
    with publishing(kinds, inputs) as stage, ExitStack() as stack:
        protected = Inputs(inputs)
        sinks = [_open(stage, stack, output, protected) for output in outputs]
        for prediction in of_one_model(predictions, outputs):
            for sink in sinks:
                sink.add(prediction)
        for sink in sinks:
            sink.finish()


def of_one_model(predictions: Prediction | Iterable[Prediction], outputs: Sequence[Output]) -> Iterator[Prediction]:
    """The predictions, if there are any and the outputs can hold them all."""
    first = None
    for prediction in [predictions] if isinstance(predictions, Prediction) else predictions:
        if first is None:
            first, targets = prediction, _targets(prediction)
            check_targets(outputs, targets)
        if prediction.origin != first.origin:
            raise InputError(f"one output cannot hold both ({first.origin}) and ({prediction.origin})")
        if _targets(prediction) != targets:
            raise InputError("one output cannot hold both of two models that predict different things")
        yield prediction
    if first is None:
        raise InputError("there are no proteins to write")


def _targets(prediction: Prediction) -> list[Target]:
    return [track.target for track in prediction.predicted]


def _open(stage: Stage, stack: ExitStack, output: Output, inputs: Inputs) -> Sink:
    path, formats = output
    format = formats[0]
    if output.is_folder:
        return FolderSink(stage, stack, path, formats, inputs)
    if not format.one_protein or (format.repeats and is_stream(path)):
        return FileSink(stack, path, format)
    if is_stream(path) or Path(path).exists():
        return OneProteinSink(stack, path, format)
    return FileOrFolderSink(stage, stack, path, format, inputs)
