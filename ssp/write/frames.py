"""Predictions as a pandas table. pandas is imported only here, and is no dependency."""

import io
from collections.abc import Iterable
from typing import Any

from ssp.core.errors import InputError, SetupError
from ssp.core.prediction import Prediction
from ssp.write.cells import without_mark
from ssp.write.plan import plan_outputs
from ssp.write.predictions import of_one_model

_FORMATS = {"residues": "csv", "summary": "summary", "segments": "segments"}
_TEXT = ("id", "description", "seq", "state", "residues", "observed", "author_number", "author_start", "author_end")
_UNKNOWN = {"agreement": [""], "observed_agreement": [""]}


def to_pandas(predictions: Prediction | Iterable[Prediction], rows: str = "residues") -> Any:
    """A DataFrame, with the columns and the rounding of the format ``csv``, ``summary`` or ``segments``.

    Parameters
    ----------
    predictions
        One, or any number from one model.
    rows : "residues", "summary" or "segments"
        A row for each residue, each protein, or each segment.

    Examples
    --------
    >>> predictions = ssp.load("classic").predict_many({"a": "MKTAYIAK", "b": "QRQISFVKSH"})
    >>> ssp.to_pandas(predictions, "summary")["length"].tolist()
    [8, 10]
    """
    if rows not in _FORMATS:
        raise InputError(f"unknown rows {rows!r}; choose from {', '.join(_FORMATS)}")
    try:
        import pandas
    except ImportError:
        raise SetupError("this needs pandas: pip install pandas") from None
    text = io.StringIO()
    (output,) = plan_outputs(["table.csv"], [_FORMATS[rows]])
    writer = output.formats[0].open(text)
    for number, prediction in enumerate(of_one_model(predictions, [output])):
        if not number:
            writer.begin(prediction)
        writer.write(prediction)
    text.seek(0)
    # An id such as NA or 007 stays what it is.
    converters = dict.fromkeys(_TEXT, without_mark)
    return pandas.read_csv(text, converters=converters, keep_default_na=False, na_values=_UNKNOWN)
