import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster

import ssp
from ssp.compute import dask as cluster
from ssp.storage.locations import bundled

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def workers():
    os.environ.pop("ORT_DISABLE_TELEMETRY", None)  # which the workers would inherit from an earlier prediction
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_killed_worker_changes_nothing_and_work_in_flight_is_bounded(workers, proteins):
    read = []

    def sequences():
        for sequence in proteins * 12:
            read.append(sequence)
            yield sequence

    stream = ssp.load("classic", scheduler=workers.scheduler.address).predict_many(sequences())
    predictions = [next(stream)]
    assert len(read) < len(proteins) * 6
    os.kill(min(workers.run(os.getpid).values()), signal.SIGKILL)
    predictions += stream
    for found, expected in zip(predictions, list(ssp.load("classic").predict_many(proteins)) * 12, strict=True):
        assert found.sequence == expected.sequence
        np.testing.assert_allclose(found.probabilities, expected.probabilities, atol=1e-5)


def test_the_command_gives_the_same_output(workers, ssp_command):
    fasta = bundled("data/examples.fasta")
    on_cluster = ssp_command("predict", fasta, "--scheduler", workers.scheduler.address)
    assert on_cluster.returncode == 0
    assert on_cluster.stdout == ssp_command("predict", fasta).stdout


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # bound but not listening, so connections are refused
        with pytest.raises(ssp.SetupError, match="cannot reach"):
            ssp.load(scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}").predict("MKV")


def test_results_are_those_of_one_process_to_the_last_bit(workers, proteins, monkeypatch):
    """Rounding that differed would change a digit somewhere in a proteome."""
    monkeypatch.setattr(cluster, "_TASK_RESIDUES", 5000)
    peptides = [sequence[:25] for sequence in proteins] * (600 // len(proteins) + 1)
    on_cluster = ssp.load(device="cpu", scheduler=workers.scheduler.address).predict_many(peptides)
    for found, expected in zip(on_cluster, ssp.load(device="cpu").predict_many(peptides), strict=True):
        np.testing.assert_array_equal(found.state_probabilities, expected.state_probabilities)


def test_a_program_can_end_with_predictions_unread(workers):
    program = f"""import ssp
stream = ssp.load("classic", scheduler={workers.scheduler.address!r}).predict_many(["MKV", "MKL"])
next(stream)"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_workers_with_another_version_are_refused(workers, monkeypatch):
    monkeypatch.setattr(ssp, "__version__", "0.0.1")
    with pytest.raises(ssp.SetupError, match=r"this is 0\.0\.1"):
        ssp.load(scheduler=workers.scheduler.address).predict("MKV")


def test_an_error_in_the_users_own_input_is_not_blamed_on_the_cluster(workers):
    def sequences():
        yield "MKV"
        raise KeyError("theirs")

    with pytest.raises(KeyError, match="theirs"):
        list(ssp.load(scheduler=workers.scheduler.address).predict_many(sequences()))


def test_a_lost_scheduler_is_one_message(tmp_path):
    arguments = ["predict", bundled("data/unlabelled.fasta.gz"), "-o", tmp_path / "out.tsv", "--scheduler"]
    with LocalCluster(n_workers=0, **LOOPBACK) as local:
        address = local.scheduler_address
        command = subprocess.Popen(
            [sys.executable, "-m", "ssp", *arguments, address], stderr=subprocess.PIPE, text=True
        )
        while not local.scheduler.tasks and command.poll() is None:
            time.sleep(0.05)
    assert command.communicate(timeout=60)[1] == f"Error: the connection to the cluster at {address} was lost\n"
    assert command.returncode == 1
    assert not list(tmp_path.iterdir())


def test_a_cluster_without_workers_says_that_it_waits(monkeypatch, caplog):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 0.05)
    with LocalCluster(n_workers=0, processes=False, protocol="tcp", **LOOPBACK) as local, ThreadPoolExecutor() as pool:
        waiting = pool.submit(ssp.load("classic", scheduler=local.scheduler_address).predict, "MKV")
        while not ("Waiting for a worker" in caplog.text or waiting.done()):
            time.sleep(0.02)
        local.scale(1)
        assert len(waiting.result().ss3) == 3
    assert caplog.text.count("Waiting for a worker") == 1


def test_workers_load_the_runtime_without_its_telemetry(workers):
    ssp.load("classic", scheduler=workers.scheduler.address).predict("MKV")
    states = workers.run(
        eval, "'onnxruntime' in __import__('sys').modules, __import__('os').getenv('ORT_DISABLE_TELEMETRY')"
    )
    assert {setting for loaded, setting in states.values() if loaded} == {"1"}
