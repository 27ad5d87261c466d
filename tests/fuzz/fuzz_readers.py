"""Coverage-guided fuzzing of the readers, with atheris (``pip install atheris``).

    mkdir corpus && python tests/fuzz/fuzz_readers.py proteins corpus tests/cases/* -max_total_time=60

The first argument is proteins, dataset, predictions, alignment or structure; the others go to libFuzzer. Any input must
give either well-formed records or an InputError of one line. Keep what it finds as a test.
"""

import sys
import tempfile
import warnings
from itertools import count
from pathlib import Path
from unittest import mock

import atheris
import numpy as np

with atheris.instrument_imports(include=["ssp"]):
    import ssp
    from ssp.core.alphabet import RESIDUE_LETTERS
    from ssp.core.targets import SS8
    from ssp.read import fasta_records
    from ssp.read.alignment import read_alignments
    from ssp.read.proteins import as_protein
    from ssp.read.sequences import fasta, flat_files, tables  # noqa: F401 - imported here to be instrumented
    from ssp.read.sequences.files import checked_proteins, read_proteins
    from ssp.read.tool_predictions import PredictionFile
    from ssp.structures import labelling

MODEL = ssp.load("classic", threads=1)


def check_proteins(path):
    proteins = list(read_proteins(path, skip_invalid=True))
    for protein in proteins:
        assert protein.id and (protein.id + protein.description).isprintable()
        assert protein.sequence and set(protein.sequence) <= set(RESIDUE_LETTERS)
        try:
            assert as_protein(protein) == protein
        except ssp.InputError as error:
            raise AssertionError("read a protein that cannot be predicted") from error
    with mock.patch.object(fasta_records, "_BLOCK_CHARACTERS", 7):
        assert list(read_proteins(path, skip_invalid=True)) == proteins
    assert list(checked_proteins([path])[0]) == proteins


def check_dataset(path):
    labels = "own" if b"own" in path.read_bytes() else None
    chains = ssp.read_dataset(path, labels=labels)
    for chain in chains:
        assert len(chain.sequence) == len(chain.labels) == len(chain.mask) > 0
        assert set(chain.mask) <= set("01")
    ssp.write_dataset(chains, copy := path.with_suffix(".tsv"))
    try:
        assert ssp.read_dataset(copy, labels=labels) == chains
    except ssp.InputError as error:
        raise AssertionError("wrote a table that cannot be read") from error


def check_predictions(path):
    for prediction in PredictionFile(path).predictions([SS8]):
        for track in prediction.tracks.values():
            assert len(track.values) == len(track.mask) == len(prediction.sequence or track.mask) > 0
            assert set(track.values) <= set(track.target.letters)
            assert track.probabilities is None or np.allclose(track.probabilities.sum(axis=1), 1)


def check_alignment(path):
    for alignment in read_alignments(path, skip_invalid=True):
        assert len({len(row.matches) for row in alignment.rows}) == 1
        try:
            prediction = ssp.predict_alignment(MODEL, alignment)
        except ssp.InputError as error:
            raise AssertionError("read an alignment that cannot be used") from error
        assert prediction.sequence == alignment.query.sequence
        assert np.allclose(prediction.probabilities.sum(axis=1), 1)


def check_structure(path):
    def all_coil(chains):
        for chain in chains:
            for residue in chain.residues:
                residue.state = "C"
        return "no DSSP"

    with mock.patch.object(labelling, "assign_states", all_coil):  # a process for each input would be too slow
        result = labelling.label_file(path, min_plddt=50)
    assert result.chains or result.problems
    assert all(problem.isprintable() for problem in result.problems)
    for chain in result.chains:
        assert len(chain.sequence) == len(chain.labels) == len(chain.mask) > 0
        assert set(chain.sequence) <= set(RESIDUE_LETTERS) and set(chain.labels) <= set(SS8.letters)


def main():
    check = globals()[f"check_{sys.argv.pop(1)}"]
    warnings.simplefilter("ignore", ssp.InputWarning)
    with tempfile.TemporaryDirectory() as folder:
        numbers = count()

        def run(data):
            path = Path(folder, f"input{next(numbers)}")  # a file that changes between readings is refused
            path.write_bytes(data)
            try:
                check(path)
            except ssp.InputError as error:
                assert str(error).isprintable() and len(str(error)) < 2000
            path.unlink()

        atheris.Setup(sys.argv, run)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
