"""The docstrings' examples run in a folder of their own, which has the example data."""

from pathlib import Path

import numpy as np
import pytest

import ssp


@pytest.fixture(autouse=True)
def doctest_folder(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        folder, patch = request.getfixturevalue("tmp_path"), request.getfixturevalue("monkeypatch")
        (folder / "data").symlink_to(Path(__file__).parent / "data")
        patch.chdir(folder)
        doctest_namespace.update(ssp=ssp, np=np)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSP_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
