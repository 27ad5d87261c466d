"""Encoders turn residues into the features that the ensembles read. They are all that differs between models."""

from ssp.encoders.base import Encoder, EncoderSpec
from ssp.encoders.registry import ENCODERS, encoder_type, open_encoder, register_encoder

__all__ = ["ENCODERS", "Encoder", "EncoderSpec", "encoder_type", "open_encoder", "register_encoder"]
