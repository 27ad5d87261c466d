"""The columns that a table has only if its first protein fills them, since the header is written first."""

import warnings

from ssp.core.errors import InputWarning
from ssp.core.prediction import Prediction


class OptionalColumns:
    """Whether there are columns for a structure's ``chain``, and for ``wanted`` states."""

    def __init__(self, first: Prediction) -> None:
        self.chain, self.wanted = first.chain is not None, bool(first.wanted)
        self._warned = False

    def check(self, prediction: Prediction) -> None:
        if ((prediction.chain and not self.chain) or (prediction.wanted and not self.wanted)) and not self._warned:
            self._warned = True
            what = "numbering and observed states" if prediction.chain and not self.chain else "agreement"
            message = f"the table has no columns for the {what} of {prediction.id}; to get them, put it first"
            warnings.warn(message, InputWarning, stacklevel=2)
