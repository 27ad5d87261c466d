import shutil

import pytest

import ssp
from tests.structures.samples import LABELLED, STRUCTURES, needs_mkdssp, sample


def copies(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(sample("2BEG.dssp"), folder / name)


def first_chains(paths):
    return [chain.id for chain in ssp.build_dataset(paths)[::5]]


def test_folders_are_searched_and_each_file_is_read_once(tmp_path):
    copies(tmp_path, "a.dssp", "deep/er/B.DSSP.GZ", "._a.dssp", ".trash/c.dssp", "notes.txt")
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    assert first_chains([tmp_path, tmp_path / "a.dssp"]) == ["a_A", "B_A"]


def test_ids_tell_files_of_one_name_apart(tmp_path):
    copies(tmp_path, "one/x.dssp", "one/y.dssp", "one/y.dssp.gz", "two/x.dssp", "two/z.dssp")
    assert first_chains(tmp_path) == ["one/x.dssp_A", "y.dssp_A", "y.dssp.gz_A", "two/x.dssp_A", "z_A"]


def test_ids_are_plain_words(tmp_path):
    copies(tmp_path, "=1+1.dssp", "a\tb.dssp", "a b.dssp")
    assert first_chains(tmp_path) == ["_1+1_A", "a_b_A", "a_b_A~2"]


def test_nothing_to_read(tmp_path):
    with pytest.raises(ssp.InputError, match=r"found no \.pdb"):
        ssp.build_dataset(tmp_path)
    with pytest.raises(ssp.InputError, match=r"typo\.pdb: No such file"):
        ssp.build_dataset([sample("2BEG.dssp"), tmp_path / "typo.pdb"])


def test_a_plddt_threshold_given_as_a_fraction_is_refused():
    with pytest.raises(ssp.InputError, match="0 to 100"):
        ssp.build_dataset(sample("2BEG.dssp"), min_plddt=0.7)


@needs_mkdssp
def test_the_shipped_table_is_what_the_shipped_structures_give():
    shipped = {chain.id: (chain.sequence, chain.labels, chain.mask) for chain in ssp.read_dataset(LABELLED)}
    chains = ssp.build_dataset(STRUCTURES, unique=True, min_length=20, threads=2)
    assert len(chains) == 14
    for chain in chains:
        assert shipped[chain.id] == (chain.sequence, chain.labels, chain.mask)
