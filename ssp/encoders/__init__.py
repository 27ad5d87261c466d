"""Encoders turn residues into the features that the ensemble reads. They are all that differs between models."""

from ssp.compute.runtime import Runtime
from ssp.core.errors import InputError
from ssp.encoders.base import Encoder, EncoderSpec


def open_encoder(spec: EncoderSpec, runtime: Runtime) -> Encoder:
    """Load an encoder onto its device."""
    return encoder_type(spec)(spec, runtime)


def encoder_type(spec: EncoderSpec) -> type[Encoder]:
    """Each kind is imported only when it is used."""
    if spec.name == "sparse":
        from ssp.encoders.sparse import SparseEncoder

        return SparseEncoder
    if spec.name == "compact":
        from ssp.encoders.compact import CompactEncoder

        return CompactEncoder
    if spec.name.startswith("esm2-"):
        from ssp.encoders.esm import EsmEncoder

        return EsmEncoder
    raise InputError(f"unknown encoder {spec.name!r}; a newer ssp may have it")
