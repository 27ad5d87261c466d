"""The shipped models' pinned predictions. Run as a module, it pins the named models anew."""

import sys
from pathlib import Path

import ssp

FOLDER = Path(__file__).parent / "fixtures" / "golden"


def golden(name):
    return list(ssp.read_predictions(FOLDER / f"{name}.h5"))


def predicted(name, **options):
    """The golden proteins, as the model predicts them now."""
    return list(ssp.load(name, **options).predict_many([(each.id, each.sequence) for each in golden(name)]))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        ssp.write_predictions(predicted(name, device="cpu", precision="float32"), FOLDER / f"{name}.h5")
