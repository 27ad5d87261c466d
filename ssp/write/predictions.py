"""The library's way to save predictions."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from ssp.core.errors import InputError
from ssp.core.prediction import Prediction
from ssp.storage.files import PathLike
from ssp.write.folder import FileOrFolderSink, FolderSink
from ssp.write.plan import Inputs, Output, check_alphabet, names_folder, plan_outputs
from ssp.write.streams import FileSink, OneProteinSink, Sink


def write_predictions(
    predictions: Prediction | Iterable[Prediction],
    *paths: PathLike,
    format: str | Sequence[str] = (),
    inputs: Iterable[PathLike] = (),
) -> None:
    """Stream one model's predictions to every path, in one pass. Outputs appear whole or not at all.

    Parameters
    ----------
    paths
        Files or folders; ``-``, or none, is standard output. They are opened before ``predictions`` is read.
    format
        One for each path, or several for one folder. By default each path's suffix chooses.
    inputs
        Files that must not be replaced.
    """
    outputs = plan_outputs(paths, [format] if isinstance(format, str) else format)
    protected = Inputs(inputs)
    with ExitStack() as stack:
        sinks = [_open(stack, output, protected) for output in outputs]
        first = None
        for prediction in [predictions] if isinstance(predictions, Prediction) else predictions:
            if first is None:
                first = prediction
                check_alphabet(outputs, first.alphabet)
            if (prediction.model, prediction.alphabet) != (first.model, first.alphabet):
                raise InputError(f"one output cannot hold both {first.model} and {prediction.model}")
            for sink in sinks:
                sink.add(prediction)
        if first is None:
            raise InputError("there are no proteins to write")
        for sink in sinks:
            sink.finish()


def _open(stack: ExitStack, output: Output, inputs: Inputs) -> Sink:
    path, formats = output
    format = formats[0]
    inputs.protect(path)
    if len(formats) > 1 or (format.one_protein and names_folder(path)):
        return FolderSink(stack, path, formats, inputs)
    if not format.one_protein or (path == "-" and format.repeats):
        return FileSink(stack, path, format)
    if path == "-" or Path(path).exists():
        return OneProteinSink(stack, path, format)
    return FileOrFolderSink(stack, path, format, inputs)
