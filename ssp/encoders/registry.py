"""Every encoder, by the name that `--encoder` takes and that model files store."""

from ssp.compute.runtime import Runtime
from ssp.encoders.base import Encoder, EncoderSpec
from ssp.encoders.compact import CompactEncoder
from ssp.encoders.esm import EsmEncoder
from ssp.encoders.esm_weights import CHECKPOINTS
from ssp.encoders.sparse import SparseEncoder

ENCODERS: dict[str, type[Encoder]] = {"sparse": SparseEncoder, "compact": CompactEncoder}
ENCODERS |= dict.fromkeys(CHECKPOINTS, EsmEncoder)


def register_encoder(name: str, encoder: type[Encoder]) -> None:
    """Make an encoder known, for training and for the model files that name it.

    Examples
    --------
    >>> class Charge(ssp.Encoder):
    ...     width = 1
    ...
    ...     def features(self, sequences):
    ...         return np.float32([[(letter in "KR") - (letter in "DE")] for letter in "".join(sequences)])
    >>> ssp.register_encoder("charge", Charge)
    """
    ENCODERS[name] = encoder


def encoder_type(spec: EncoderSpec) -> type[Encoder]:
    return ENCODERS[spec.name]


def open_encoder(spec: EncoderSpec, runtime: Runtime) -> Encoder:
    """Settles the encoder's device and precision. Its weights load on first use."""
    return encoder_type(spec)(spec, runtime)
