import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import ssp
from ssp.compute.lazy import Lazy
from tests.made_up import needs

SEQUENCE = "MKTAYIAKQRQISFVK" * 6


def status_of_child(model, expected):
    if not (pid := os.fork()):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(60)
        os._exit(int(model.predict(SEQUENCE).ss3 != expected))
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def test_a_model_with_a_pool_of_threads_survives_a_fork(esm_folder):
    program = f"""import os, signal, sys, ssp
model = ssp.load("esm2-8m", device="cpu", threads=2)
expected = model.predict({SEQUENCE!r}).ss3
for predicts in (True, False):
    if not (pid := os.fork()):
        signal.alarm(60)
        sys.exit(predicts and model.predict({SEQUENCE!r}).ss3 != expected)
    print(os.waitpid(pid, 0)[1], flush=True)"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "0\n0\n"


def test_a_fork_waits_for_a_load_that_another_thread_has_begun():
    begun, made = threading.Event(), []

    def make():
        begun.set()
        time.sleep(0.1)
        made.append(True)
        return made

    threading.Thread(target=Lazy(make).get).start()
    begun.wait()
    if not (pid := os.fork()):
        os._exit(int(not (made and Lazy(lambda: 1).get())))
    assert os.waitpid(pid, 0)[1] == 0


def test_a_model_survives_a_fork_while_another_thread_uses_it():
    model, done = ssp.load("classic", threads=1), threading.Event()
    expected = model.predict(SEQUENCE).ss3

    def busy():
        while not done.is_set():
            assert model.predict("MKT").ss3

    thread = threading.Thread(target=busy)
    thread.start()
    try:
        assert [status_of_child(model, expected) for _ in range(15)] == [0] * 15
    finally:
        done.set()
        thread.join()


@needs("strace")
def test_prediction_opens_no_connection_and_stores_no_device_id(esm_folder, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "SSP_CACHE") if name in os.environ}
    program = f"""import os, sys, ssp
def watch(event, about):
    if event == "import" and about[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(watch)
for name in ("classic", "compact", "esm2-8m"):
    ssp.load(name, device="cpu", esm_folder={str(esm_folder)!r}).predict("MKV")"""
    command = ["strace", "-f", "-qq", "-e", "trace=network", "-o", tmp_path / "trace", sys.executable, "-c", program]
    assert subprocess.check_output(command, env=kept | {"HOME": str(home)}, text=True) == "1\n"
    assert "AF_INET" not in (tmp_path / "trace").read_text()
    assert not list(home.iterdir())


def test_prediction_leaves_the_threads_of_blas_alone(proteins):
    from threadpoolctl import threadpool_info

    before = threadpool_info()
    stream = ssp.load("classic", threads=2).predict_many(proteins)
    next(stream)
    assert [each for each in threadpool_info() if each in before] == before


def test_a_graph_too_large_for_memory_is_a_memory_error():
    from ssp.compute.engine import Engine
    from ssp.storage.graphs import temporary_graph

    def build(graph):
        return [graph.node("Expand", 1.0, graph.input(np.int64, 1))]

    with pytest.raises(MemoryError):
        Engine(lambda: temporary_graph(build)).run(np.int64([2**50]))
