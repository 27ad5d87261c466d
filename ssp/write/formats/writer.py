"""What the writers of predictions have in common."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from ssp.core.prediction import Prediction

Destination = TypeVar("Destination")


class Writer(ABC, Generic[Destination]):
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


def printable(text: str) -> str:
    """Control characters would command a terminal, and XML cannot hold them."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)


def one_word(text: str) -> str:
    return "_".join(text.split()) or "_"
