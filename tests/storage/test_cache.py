import os

import pytest
from click.testing import CliRunner

import ssp
from ssp.cli import cli
from ssp.storage.cache import CacheEntry, cache_usage


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("SSP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SSP_CACHE_LIMIT", "3KB")
    return tmp_path / "cache"


def filled(name, when):
    entry = CacheEntry("features", name)
    (entry.folder / "data").write_bytes(bytes(1000))
    for file in entry.folder.iterdir():
        os.utime(file, (when, when))
    return entry


def names():
    return {entry.folder.name[0] for entry in cache_usage()}


def test_the_least_recently_used_goes_unless_it_is_in_use(root):
    with filled("a", 1):
        filled("b", 2).close()
        filled("c", 3).close()
        CacheEntry("features", "b").close()
        filled("d", 4).close()
    assert names() == set("abd")
    assert root.stat().st_mode & 0o777 == 0o700


def test_clearing_spares_running_jobs_and_the_users_files(root):
    filled("a", 1).close()
    (root / "features" / "mine").mkdir()
    with filled("b", 2):
        assert "features/a-" in CliRunner().invoke(cli, ["cache"]).output
        assert "in use" in CliRunner().invoke(cli, ["cache", "--clear"]).output
    assert names() == {"b"}
    assert (root / "features" / "mine").exists()


def test_a_job_can_do_without_the_cache(root):
    root.write_text("in the way")
    assert not CacheEntry("graphs", "a").writable
    with CacheEntry("features", "a", must_write=True) as entry:
        (entry.folder / "data").touch()
    assert not entry.folder.exists()


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("SSP_CACHE_LIMIT", "lots")
    with pytest.raises(ssp.InputError, match="SSP_CACHE_LIMIT"):
        CacheEntry("graphs", "a")
