import os
import tempfile
from pathlib import Path
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from ssp.storage.journal import Journal

RECORDS = {bytes([number]) * 16: bytes([number]) * (10 + number) for number in range(1, 6)}


def opened():
    journal = Journal("job", [], [], "run")
    journal.begin()
    return journal


@given(st.integers(0, 224), st.one_of(st.none(), st.binary(min_size=1, max_size=8), st.just(bytes(70))))
def test_a_torn_or_damaged_journal_gives_what_was_written_or_nothing(place, damage):
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, SSP_CACHE=cache):
        journal = opened()
        for key, data in RECORDS.items():
            journal.write(key, [data[:3], data[3:]])
        journal.close(finished=False)
        (path,) = Path(cache).rglob("*.journal")
        whole = path.read_bytes()
        path.write_bytes(whole[:place] + (damage + whole[place + len(damage) :] if damage else b""))

        journal, end = opened(), 0
        for key, data in RECORDS.items():
            end += 32 + len(data)
            assert journal.read(key) in ([data] if end <= place else [data, None])
            journal.write(key, [data])
        journal.close(finished=False)

        journal = opened()
        assert {key: journal.read(key) for key in RECORDS} == RECORDS
        journal.close(finished=True)
        assert not path.parent.exists()
