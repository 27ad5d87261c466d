"""What the compact encoder learns from: an ESM-2 model's view of each residue."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ssp.compute.packing import batches, lengths_of
from ssp.compute.runtime import Runtime
from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.core.errors import InputError
from ssp.encoders import Encoder
from ssp.encoders.esm import EsmEncoder
from ssp.model.file import ModelContents

COMPONENTS = 96
_SAMPLE_RESIDUES = 30_000

# Where ESM-2 was trained to predict an unmasked letter, half were true and half were drawn from 25 letters, so
# the letter shown has 26 times its odds. Without that, the scores are what the context alone suggests.
_LOG_ODDS_OF_SHOWN = 3.26


class Teacher(Encoder):
    """Features in three parts, of the widths in ``parts``.

    They are the state probabilities, the leading principal components of the hidden state, and the probability
    of each amino acid in that place.
    """

    cpu_batch = EsmEncoder.cpu_batch

    def __init__(self, model: ModelContents, sequences: Sequence[str], runtime: Runtime) -> None:
        if not model.encoder.name.startswith("esm2-"):
            raise InputError(f"the teacher must be an ESM-2 model, not one with the {model.encoder.name} encoder")
        sample = next(batches(sequences[:: max(1, len(sequences) // 100)], _SAMPLE_RESIDUES))
        # The cache goes by revision and settings, which must then cover all that the features depend on.
        identity = hashlib.sha256(
            b"".join([*map(str.encode, sample), *map(bytes, model.ensembles[0].weights.values())])
        )
        settings = model.encoder.settings | {"teacher": identity.hexdigest()}
        super().__init__(replace(model.encoder, settings=settings), runtime)
        self._esm = EsmEncoder(model.encoder, runtime)
        self._ensemble = model.ensembles[0].to(self.device)
        self.precision = self._esm.precision
        self.parts = [len(model.targets[0]), COMPONENTS, len(AMINO_ACIDS)]
        self.width = sum(self.parts)
        hidden = torch.cat(
            [self._last_layer(self._esm.encode(batch)) for batch in batches(sample, self.batch_residues)]
        )
        self._mean, self._axes = _principal_axes(hidden)

    def _last_layer(self, features: Tensor) -> Tensor:
        return torch.as_tensor(features)[:, -self._esm.width // len(self._esm.taps) :]

    def encode(self, sequences: Sequence[str]) -> Tensor:
        features = self._esm.encode(sequences)
        states = torch.as_tensor(
            self._ensemble.predict(features, lengths_of(sequences), self.device)[0].probabilities, device=self.device
        )
        hidden = self._last_layer(features)
        shown = torch.tensor(encode("".join(sequences), AMINO_ACIDS), device=self.device)
        is_shown = shown[:, None] == torch.arange(len(AMINO_ACIDS), device=self.device)
        substitutes = (self._esm.network.amino_acid_logits(hidden) - _LOG_ODDS_OF_SHOWN * is_shown).softmax(dim=1)
        return torch.cat([states, (hidden - self._mean) @ self._axes, substitutes], dim=1)


def _principal_axes(hidden: Tensor) -> tuple[Tensor, Tensor]:
    """The mean, and the leading axes, scaled so that each component has unit variance."""
    variances, axes = torch.linalg.eigh(hidden.cpu().double().T.cov())
    axes = axes[:, -COMPONENTS:] / variances[-COMPONENTS:].clamp_min(1e-8).sqrt()
    # An eigenvector's sign is arbitrary, and a resumed run needs the same targets.
    return hidden.mean(dim=0), (axes * axes.sum(dim=0).sign()).to(hidden)
