"""Coverage-guided fuzzing of the readers, with atheris (``pip install atheris``).

    mkdir corpus && python tests/fuzz/fuzz_readers.py fasta corpus tests/cases/fasta -max_total_time=60

The first argument is fasta, dataset, predictions, alignment or structure; the others go to libFuzzer. Any input must
give either well-formed records or an InputError of one line. Keep what it finds as a test.
"""

import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import atheris
import numpy as np

with atheris.instrument_imports(include=["ssp"]):
    import ssp
    from ssp.core.alphabet import RESIDUE_LETTERS
    from ssp.model.pooling import predict_alignment
    from ssp.read import fasta
    from ssp.read.alignment import read_alignment
    from ssp.read.dataset import read_dataset, write_dataset
    from ssp.read.tool_predictions import read_foreign
    from ssp.structures import labelling

MODEL = ssp.load("classic", threads=1)


def check_fasta(path):
    proteins = list(fasta.read_fasta(path, skip_invalid=True))
    for protein in proteins:
        assert protein.id.split() == [protein.id]
        assert protein.sequence and set(protein.sequence) <= set(RESIDUE_LETTERS)
        assert fasta.as_protein(protein) == protein
    with mock.patch.object(fasta, "_BLOCK_CHARACTERS", 7):
        assert list(fasta.read_fasta(path, skip_invalid=True)) == proteins
    assert list(fasta.read_fasta(path)) == proteins


def check_dataset(path):
    labels = "own" if b"own" in path.read_bytes() else None
    chains = read_dataset(path, labels=labels)
    for chain in chains:
        assert len(chain.sequence) == len(chain.labels) == len(chain.mask) > 0
        assert chain.alphabet == chains[0].alphabet
        assert set(chain.labels) <= set(chain.alphabet.letters) and set(chain.mask) <= set("01")
    write_dataset(chains, path)
    try:
        assert read_dataset(path, labels=labels) == chains
    except ssp.InputError as error:
        raise AssertionError("wrote a table that cannot be read") from error


def check_predictions(path):
    for prediction in read_foreign(path):
        assert len(prediction.states) == len(prediction.ss3) == len(prediction.sequence or prediction.ss3) > 0
        assert set(prediction.states) <= set(prediction.alphabet.letters)
        assert prediction.probabilities is None or np.allclose(prediction.probabilities.sum(axis=1), 1)


def check_alignment(path):
    alignment = read_alignment(path, skip_invalid=True)
    assert len({len(row.matches) for row in alignment.rows}) == 1
    try:
        prediction = predict_alignment(MODEL, alignment)
        ssp.write_predictions(prediction, path.with_suffix(".a3m"))
        assert read_alignment(path.with_suffix(".a3m")).query == alignment.query
    except ssp.InputError as error:
        raise AssertionError("read an alignment that cannot be used") from error
    assert prediction.sequence == alignment.query.sequence
    assert np.allclose(prediction.probabilities.sum(axis=1), 1)


def check_structure(path):
    def all_coil(chains):
        for chain in chains:
            for residue in chain.residues:
                residue.state = "C"

    with mock.patch.object(labelling, "assign_states", all_coil):  # a process for each input would be too slow
        result = labelling.label_file(path, min_plddt=50)
    assert result.chains or result.problems
    assert all(problem.isprintable() for problem in result.problems)
    for chain in result.chains:
        assert len(chain.sequence) == len(chain.labels) == len(chain.mask) > 0
        assert set(chain.sequence) <= set(RESIDUE_LETTERS) and set(chain.labels) <= set(chain.alphabet.letters)


def main():
    check = globals()[f"check_{sys.argv.pop(1)}"]
    warnings.simplefilter("ignore", ssp.InputWarning)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")

        def run(data):
            path.write_bytes(data)
            try:
                check(path)
            except ssp.InputError as error:
                assert str(error).isprintable() and len(str(error)) < 2000

        atheris.Setup(sys.argv, run)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
