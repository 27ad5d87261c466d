"""ESM-2 as an encoder."""

from collections.abc import Sequence

import torch

from ssp.compute.runtime import Runtime, on_device
from ssp.compute.threads import torch_threads
from ssp.core.errors import InputError, import_extra
from ssp.encoders.base import Encoder, EncoderSpec
from ssp.encoders.esm_network import EsmNetwork
from ssp.encoders.esm_weights import CHECKPOINTS, find_weights
from ssp.encoders.precision import choose_precision
from ssp.meta.arrays import Array


class EsmEncoder(Encoder):
    cpu_batch = 768
    gpu_pays_after = 0

    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        super().__init__(spec, runtime)
        checkpoint = CHECKPOINTS[spec.name]
        self.taps = spec.settings["taps"]
        self.width = len(self.taps) * checkpoint.width
        self.precision = choose_precision(runtime.precision, self.device, checkpoint.width)
        safetensors = import_extra("safetensors", "esm")
        path = find_weights(spec, runtime.esm_folder)

        def read(name: str) -> torch.Tensor:
            # Opened anew each time: a file that stays mapped counts towards memory in full, 2.6 GB for 650M.
            with safetensors.safe_open(path, "pt") as file:
                tensor = file.get_tensor(name)
            # The big matrices are converted, which copies them anyway.
            return tensor.to(self.device, torch.float32, copy=tensor.ndim == 1)

        try:
            if read("lm_head.dense.bias").shape != (checkpoint.width,):
                raise InputError(f"{path}: these are not the weights of {checkpoint.repository}")
            with torch_threads(self.runtime.thread_count):
                self.network = EsmNetwork(read, checkpoint.layers, self.precision)
        except safetensors.SafetensorError as error:
            raise InputError(f"{path}: damaged, or not the weights of {checkpoint.repository}") from error

    def encode(self, sequences: Sequence[str]) -> Array:
        return on_device(self.network.hidden_states(sequences, self.taps), self.device)
