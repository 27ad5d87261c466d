"""What the writers of predictions have in common."""

from abc import ABC, abstractmethod

from ssp.core.prediction import Prediction
from ssp.write.printable import printable


class Writer[Destination](ABC):
    """Streams one model's predictions to ``out``: an open text file or, for a binary format, a path."""

    def __init__(self, out: Destination) -> None:
        self.out = out

    def begin(self, first: Prediction) -> None:
        """Write the header. ``first`` tells the model and its tracks, and is passed to ``write`` next."""

    @abstractmethod
    def write(self, prediction: Prediction) -> None: ...

    def end(self) -> None:
        """Write what follows the last prediction."""

    def close(self) -> None:
        """Release what the writer opened itself, whether or not it reached the end."""


def title(prediction: Prediction) -> str:
    """The id and the description, as in a FASTA header."""
    return f"{prediction.id} {printable(prediction.description)}" if prediction.description else prediction.id


def one_word(text: str) -> str:
    return "_".join(text.split()) or "_"
