"""What torchrun's processes ask of torch on machines with GPUs, which are mocked."""

from unittest.mock import Mock

import pytest
import torch

from ssp.compute.runtime import Runtime
from ssp.training import processes
from ssp.training.processes import ProcessGroup, join_process_group


@pytest.fixture
def distributed(monkeypatch):
    mock = Mock(**{"is_initialized.return_value": False})
    monkeypatch.setattr(processes, "distributed", mock)
    monkeypatch.setattr(processes, "atexit", Mock())
    return mock


@pytest.mark.parametrize(
    ("gpus", "has_nccl", "gpu", "backend"), [(4, True, 3, "nccl"), (2, True, 1, "gloo"), (4, False, 3, "gloo")]
)
def test_processes_share_gpus_when_there_are_too_few(distributed, monkeypatch, gpus, has_nccl, gpu, backend):
    for name, value in {"RANK": 3, "LOCAL_RANK": 3, "WORLD_SIZE": 4, "LOCAL_WORLD_SIZE": 4}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.cuda, "set_device", Mock())
    monkeypatch.setattr(Runtime, "settled", lambda self, **_: self)
    distributed.is_nccl_available.return_value = has_nccl
    assert join_process_group(Runtime("cuda"))[0] == ProcessGroup(3, 4)
    torch.cuda.set_device.assert_called_once_with(gpu)
    assert distributed.init_process_group.call_args.args == (backend,)


def test_gloo_sums_a_copy_on_the_cpu(distributed):
    class OnMps(torch.Tensor):
        def to(self, device):
            return self.as_subclass(torch.Tensor) if device == "cpu" else self

    distributed.get_backend.return_value = "gloo"
    distributed.all_reduce.side_effect = lambda flat: flat.mul_(2)
    gradients = [torch.ones(2, 3).as_subclass(OnMps), torch.arange(2.0).as_subclass(OnMps)]
    ProcessGroup(0, 2).all_reduce(gradients)
    assert type(distributed.all_reduce.call_args.args[0]) is torch.Tensor
    assert [each.tolist() for each in gradients] == [[[2, 2, 2]] * 2, [0, 2]]
