"""What the compact encoder learns from: an ESM-2 model's view of each residue."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ssp.compute.packing import batches, lengths_of
from ssp.compute.runtime import Runtime
from ssp.compute.torch_layers import TorchLayers
from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.core.digest import digest
from ssp.core.errors import InputError
from ssp.encoders import Encoder, EncoderSpec
from ssp.encoders.esm import EsmEncoder
from ssp.encoders.esm_network import EMBEDDING, amino_acid_logits
from ssp.model.file import ModelContents
from ssp.model.predictor import Predictor

COMPONENTS = 96
_SAMPLE_RESIDUES = 30_000

# Where ESM-2 was trained to predict an unmasked letter, half were true and half were drawn from 25 letters, so
# the letter shown has 26 times its odds. Without that, the scores are what the context alone suggests.
_LOG_ODDS_OF_SHOWN = 3.26


class Teacher(Encoder):
    """Features in parts, of the widths in ``parts``.

    They are the probabilities of each of the model's targets, then the leading principal components of the hidden
    state, and the probability of each amino acid in that place.
    """

    cpu_batch = EsmEncoder.cpu_batch
    gpu_pays = True

    def __init__(self, model: ModelContents, sequences: Sequence[str], runtime: Runtime) -> None:
        self._predictor = Predictor(model, runtime)
        if not isinstance(esm := self._predictor.encoder, EsmEncoder):
            raise InputError(f"the teacher must be an ESM-2 model, not one with the {model.encoder.name} encoder")
        self._esm = esm
        sample = next(batches(sequences[:: max(1, len(sequences) // 100)], _SAMPLE_RESIDUES))
        # The cache goes by the spec, which must then cover all that the features depend on.
        super().__init__(EncoderSpec("teacher", revision=digest(model.digest, sample)), runtime)
        weights = esm.weights()
        head = [name for name in weights if name.startswith("lm_head") or name == EMBEDDING]
        self._head = TorchLayers({name: torch.tensor(weights[name], device=self.device) for name in head}, self.device)
        self.parts = [*map(len, model.targets), COMPONENTS, len(AMINO_ACIDS)]
        self.width = sum(self.parts)
        hidden = torch.cat(
            [self._last_layer(self._esm.encode(batch)) for batch in batches(sample, self.batch_residues)]
        )
        self._mean, self._axes = _principal_axes(hidden)

    def choose_precision(self, asked: str) -> str:
        return self._esm.precision

    def _last_layer(self, features: Tensor) -> Tensor:
        return torch.as_tensor(features)[:, -self._esm.checkpoint.width :]

    def features(self, sequences: Sequence[str]) -> Tensor:
        features = self._esm.encode(sequences)
        tracks = self._predictor.tracks(features, lengths_of(sequences))
        probabilities = [torch.as_tensor(track.probabilities, device=self.device) for track in tracks]
        hidden = self._last_layer(features)
        shown = torch.tensor(encode("".join(sequences), AMINO_ACIDS), device=self.device)
        is_shown = shown[:, None] == torch.arange(len(AMINO_ACIDS), device=self.device)
        substitutes = (amino_acid_logits(self._head, hidden) - _LOG_ODDS_OF_SHOWN * is_shown).softmax(dim=1)
        return torch.cat([*probabilities, (hidden - self._mean) @ self._axes, substitutes], dim=1)


def _principal_axes(hidden: Tensor) -> tuple[Tensor, Tensor]:
    """The mean, and the leading axes, scaled so that each component has unit variance."""
    variances, axes = torch.linalg.eigh(hidden.cpu().double().T.cov())
    axes = axes[:, -COMPONENTS:] / variances[-COMPONENTS:].clamp_min(1e-8).sqrt()
    # An eigenvector's sign is arbitrary, and a resumed run needs the same targets.
    return hidden.mean(dim=0), (axes * axes.sum(dim=0).sign()).to(hidden)
