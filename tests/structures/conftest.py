import pytest

import ssp


@pytest.fixture
def label(tmp_path):
    """The chains of a file with the given text or lines."""

    def label(text, name="edited.pdb", **options):
        (tmp_path / name).write_bytes("".join(text).encode())
        return ssp.build_dataset(tmp_path / name, **options)

    return label
