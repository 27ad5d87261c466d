from unittest import mock

import numpy as np
import pytest
import torch

import ssp
from ssp.compute import cores, devices
from ssp.compute.devices import choose_device, halving_on_memory_error


@pytest.fixture
def nvidia_driver(monkeypatch):
    monkeypatch.setattr(devices.shutil, "which", lambda program: program)
    devices._working_gpu.cache_clear()
    yield
    devices._working_gpu.cache_clear()


def test_a_gpu_without_torch_is_mentioned_once(nvidia_driver, monkeypatch, caplog):
    monkeypatch.setattr(devices, "find_spec", lambda module: None)
    assert [choose_device("auto", gpu_pays=True) for _ in range(2)] == ["cpu", "cpu"]
    (message,) = caplog.messages
    assert "pip install '.[train]'" in message


def test_a_gpu_that_torch_has_no_kernels_for_is_not_taken(nvidia_driver, monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", mock.Mock(side_effect=RuntimeError("no kernel image is available\nadvice")))
    assert choose_device("auto", gpu_pays=True) == "cpu"
    assert "no kernel image is available" in caplog.text
    with pytest.raises(ssp.SetupError, match=r"cannot compute on this cuda device .* use the device cpu"):
        choose_device("cuda", gpu_pays=True)


def test_a_working_gpu_is_taken_only_where_it_pays(nvidia_driver, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda shape, device: torch.eye(2))
    assert [choose_device("auto", gpu_pays) for gpu_pays in (True, False)] == ["cuda", "cpu"]


@pytest.mark.parametrize("name", ["classic", "compact"])
def test_a_small_model_never_looks_for_a_gpu(nvidia_driver, name, proteins):
    with mock.patch("torch.cuda.is_available") as look:
        assert len(list(ssp.load(name).predict_many(proteins[:30]))) == 30
    look.assert_not_called()


def test_a_batch_that_does_not_fit_is_halved():
    def lengths(batch):
        if sum(map(len, batch)) > 4:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return np.array([len(sequence) for sequence in batch])

    assert halving_on_memory_error(lengths, ["MK", "MKV", "M", "MKVL", "MK"]).tolist() == [2, 3, 1, 4, 2]
    with pytest.raises(ssp.SetupError, match="out of memory"):
        halving_on_memory_error(lengths, ["M", "MKVLA"])


@pytest.mark.parametrize(
    ("own", "files", "expected"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "1600000 100000"}, 8),
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "max 100000"}, 3),
        (
            "4:cpu,cpuacct:/docker/a\n3:cpuset:/",
            {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"},
            1,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_threads_obey_the_affinity_and_a_containers_quota(own, files, expected, tmp_path, monkeypatch):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr("os.sched_getaffinity", lambda process: range(8), raising=False)
    assert ssp.load("classic").runtime.thread_count == expected
