import numpy as np
import pytest

import ssp
from ssp.compute.engine import Engine
from ssp.storage import graphs


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a cached graph that scales by 1,000 numbers, and says whether it had to be built."""
    monkeypatch.setenv("SSP_CACHE", str(tmp_path / "cache"))

    def run(factor):
        built = []

        def build(graph):
            built.append(True)
            return [graph.input(np.float32, 1) * np.full(1000, factor, np.float32)]

        (result,) = Engine(lambda: graphs.cached_graph("test", str(factor), build)).run(np.float32([2]))
        assert (result == 2 * factor).all()
        return bool(built)

    return run


def test_a_graph_is_built_once_for_each_identity_and_version_of_the_code(run, monkeypatch):
    assert [run(3), run(3), run(4), run(3)] == [True, False, True, False]
    monkeypatch.setattr(graphs, "code_digest", lambda: "another")
    assert run(3)


@pytest.mark.parametrize("place", [0, 2001, -40, -12, -1, slice(100, None), slice(None)])
def test_a_damaged_graph_is_built_again(run, tmp_path, place):
    run(3)
    (path,) = tmp_path.rglob("graph")
    content = bytearray(path.read_bytes())
    content[place] = content[place] ^ 1 if isinstance(place, int) else b""
    path.write_bytes(content)
    assert [run(3), run(3)] == [True, False]


def test_a_cache_that_cannot_be_made_is_done_without(run, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    assert [run(3), run(3)] == [True, True]


def test_a_full_cache_is_done_without(run, tmp_path, monkeypatch):
    write = graphs._write

    def fail_in_cache(path, build):
        if tmp_path in path.parents:
            raise OSError(28, "No space left on device")
        return write(path, build)

    monkeypatch.setattr(graphs, "_write", fail_in_cache)
    assert [run(3), run(3)] == [True, True]


def test_a_model_goes_on_when_its_cache_is_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("SSP_CACHE", str(tmp_path))
    model = ssp.load("compact", threads=1)
    before = model.predict("MKTAYIAK").probabilities
    for path in tmp_path.rglob("graph"):
        path.unlink()
    assert np.array_equal(model.predict("MKTAYIAK").probabilities, before)
