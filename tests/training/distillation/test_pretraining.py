from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.compute.packing import positions
from ssp.compute.runtime import Runtime
from ssp.core.alphabet import AMINO_ACIDS, encode
from ssp.encoders import open_encoder
from ssp.encoders.compact_network import Shape
from ssp.model.catalogue import find_encoder
from ssp.training.checkpoint import Checkpoint
from ssp.training.corpus import UNSCORED, Piece
from ssp.training.distillation import student as student_module
from ssp.training.distillation.muon import orthogonalised
from ssp.training.distillation.rows import ROW, Rows, pack_rows, row_starts
from ssp.training.distillation.student import Plan, Student, distil
from ssp.training.processes import ProcessGroup

TINY = Shape(width=16, dilations_before=(1,), dilations_after=(4,), trunk_width=24, trunk_depth=1, attention_width=16)
PARTS = (8, 4, 20)


def rows_of(sequences):
    """The state to learn is a function of the letter."""
    lengths = np.array([len(sequence) for sequence in sequences])
    starts, rows = row_starts(lengths, TINY)
    letters, chains = torch.zeros((2, rows * ROW), dtype=torch.long)
    letters[positions(starts, lengths)] = torch.tensor(encode("".join(sequences), AMINO_ACIDS)).long()
    chains[positions(starts, lengths)] = torch.tensor(np.repeat(starts + 1, lengths))
    targets = torch.cat([torch.eye(size)[letters % size] for size in PARTS], dim=1)
    return Rows(letters.view(rows, ROW), chains.view(rows, ROW), targets.view(rows, ROW, -1)), starts


@given(st.lists(st.integers(1, 1022), min_size=1, max_size=40))
def test_sequences_lie_whole_in_a_row_and_apart(lengths):
    lengths = np.array(lengths)
    starts, rows = row_starts(lengths, Shape())
    ends = starts + lengths + 2 * Shape().stride
    assert (starts // ROW == (ends - 1) // ROW).all()
    assert ends.max() <= rows * ROW
    assert (np.sort(ends)[:-1] <= np.sort(starts)[1:]).all()


@pytest.mark.parametrize("shape", [(3, 12, 40), (3, 40, 12)])
def test_updates_keep_the_singular_vectors(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    core = left.mT @ orthogonalised(matrices) @ right.mT
    values = core.diagonal(dim1=1, dim2=2)
    assert (core - torch.diag_embed(values)).abs().max() < 0.05
    assert ((values > 0.6) & (values < 1.25)).all()


def test_the_student_learns_and_predicts_as_it_trained(proteins):
    data, starts = rows_of(proteins[:8])
    student = Student(Plan(epochs=30, rows=2, rate=0.05, head_rate=0.05, shape=TINY), PARTS, "cpu")
    before = student.loss(data, mutation=0.3).item()
    distil(student, data, ProcessGroup(), None)
    assert student.loss(data, mutation=0.3).item() < before / 4

    in_training = student.features(data.letters, data.chains).detach().flatten(0, 1)
    in_prediction = open_encoder(student.encoder(), Runtime(precision="float32")).encode(proteins[:1])
    np.testing.assert_allclose(in_prediction, in_training[starts[0] :][: len(proteins[0])], atol=0.02)


def test_a_stopped_run_resumes_to_the_same_encoder(proteins, tmp_path, monkeypatch):
    monkeypatch.setattr(student_module, "_CPU_CHECKPOINT_ROWS", 3)
    data, _ = rows_of(proteins[:8])

    def run(checkpoint):
        student = Student(Plan(epochs=4, rows=1, shape=TINY), PARTS, "cpu")
        distil(student, data, ProcessGroup(), checkpoint)
        return student.encoder().revision

    class Stopping(Checkpoint):
        def save(self, *state):
            super().save(*state)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(Stopping(tmp_path / "state", []))
    assert run(Checkpoint(tmp_path / "state", [])) == run(None)


def test_from_the_command_line_to_a_model(ssp_command, esm_folder, proteins, rule_chains, tmp_path):
    fasta = "".join(f">{index}\n{sequence}\n" for index, sequence in enumerate(proteins[:8]))
    encoder = tmp_path / "encoder.h5"
    options = ["--teacher", "esm2-8m", "--esm-folder", esm_folder, "--epochs", 2, "--device", "cpu"]
    assert ssp_command("pretrain", "-", "-o", encoder, *options, input=fasta).returncode == 0
    assert list(tmp_path.iterdir()) == [encoder]
    with pytest.raises(ssp.InputError, match="only an encoder"):
        ssp.load(encoder)
    model = ssp.train(rule_chains[:35], encoder, unlabelled=proteins[:2], epochs=20)
    assert ssp.evaluate(model, rule_chains[35:]).q8 > 50


def test_the_teacher_must_be_an_esm_model(proteins):
    with pytest.raises(ssp.InputError, match="must be an ESM-2 model"):
        ssp.pretrain(proteins, "classic")


def test_new_layers_change_nothing_at_first(proteins):
    start = ssp.load("compact").contents.encoder
    shape = Shape(**start.architecture)
    student = Student(Plan(1, shape=replace(shape, trunk_depth=shape.trunk_depth + 2)), PARTS, "cpu", start)
    deeper = student.encoder()
    assert len(deeper.weights) > len(start.weights)
    before, after = (open_encoder(each, Runtime(precision="float32")).encode(proteins[:2]) for each in (start, deeper))
    np.testing.assert_allclose(after, before, atol=1e-5)


def test_true_labels_take_half_of_the_probability():
    class Undecided:
        def lay_out(self, sequences, starts, size):
            return torch.tensor([0.5, 0.5, 0.2, 0.4, 0.4, 9]).repeat(size, 1)

    labelled = [Piece("MKV", np.array([[0, UNSCORED, 1], [UNSCORED, UNSCORED, 0]]), 0)]
    data = pack_rows(["AAAAA", "MKV"], TINY, Undecided(), labelled * 2, [2, 3])
    expected = [[0.5, 0.5, 0.2, 0.4, 0.4, 9]] * 5
    expected += [[0.75, 0.25, 0.2, 0.4, 0.4, 9], expected[0], [0.25, 0.75, 0.6, 0.2, 0.2, 9]]
    np.testing.assert_allclose(data.targets[data.chains > 0], expected, atol=1e-6)


def test_an_encoder_that_learned_labels_says_so(ssp_command, esm_folder, proteins, rule_chains, tmp_path):
    table, encoder = tmp_path / "chains.tsv", tmp_path / "encoder.h5"
    ssp.write_dataset(rule_chains[:20], table)
    options = ["--teacher", "esm2-8m", "--esm-folder", esm_folder, "--epochs", 1, "--device", "cpu", "--fingerprints"]
    options += ["--labelled", table, "--start-from", "compact", "--add-layers", 1]
    assert ssp_command("pretrain", "-", "-o", encoder, *options, input=f">a\n{proteins[0]}\n").returncode == 0

    model = ssp.train(rule_chains[15:], encoder, unlabelled=proteins[:2], epochs=1)
    shipped = ssp.load("compact").contents.encoder
    assert model.contents.encoder.architecture["trunk_depth"] == shipped.architecture["trunk_depth"] + 1
    assert set(shipped.trained_on) < set(model.contents.encoder.trained_on)
    assert (
        "the encoder has learned the labels of 5 of these chains" in model.contents.ensembles[0].training["lower_bound"]
    )
    assert [model.has_seen(rule_chains[number].sequence) for number in (0, 30)] == [True, None]
    assert ssp.evaluate(model, rule_chains[10:30], training_set=rule_chains[15:25]).trained_on == 15


def test_without_a_teacher_the_targets_are_the_labels():
    data = pack_rows(
        ["MKV"], TINY, None, [Piece("MKV", np.array([[0, UNSCORED, 1], [UNSCORED, UNSCORED, 0]]), 0)], [2, 3]
    )
    assert data.targets[data.chains > 0].tolist() == [[1, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 1, 1, 0, 0]]


def test_labels_alone_teach_the_student(proteins):
    data, _ = rows_of(proteins[:8])
    data = data._replace(targets=data.targets[..., :8])
    student = Student(Plan(epochs=30, rows=2, rate=0.05, head_rate=0.05, mutation=0, shape=TINY), (8, 0, 0), "cpu")
    before = student.loss(data, mutation=0).item()
    distil(student, data, ProcessGroup(), None)
    assert student.loss(data, mutation=0).item() < before / 4


def test_fine_tuning_needs_no_teacher_and_moves_the_encoder_a_little(ssp_command, rule_chains, tmp_path):
    table, encoder = tmp_path / "chains.tsv", tmp_path / "encoder.h5"
    ssp.write_dataset(rule_chains[:30], table)
    options = ["--teacher", "none", "--labelled", table, "--start-from", "compact", "--epochs", 2, "--device", "cpu"]
    assert ssp_command("pretrain", "-o", encoder, *options).returncode == 0
    before, after = (find_encoder(each).weights["stem"].astype(float) for each in ("compact", encoder))
    assert 0 < np.abs(after - before).mean() < 0.01 * np.abs(before).mean()


@pytest.mark.parametrize("wrong", [{"proteins": ["MKVLA"]}, {"labelled": None}, {"start_from": None}])
def test_without_a_teacher_only_labels_and_a_start_will_do(wrong):
    options = {"proteins": [], "teacher": None, "labelled": "data/labelled.tsv", "start_from": "compact"}
    with pytest.raises(ssp.InputError, match="without a teacher"):
        ssp.pretrain(**options | wrong)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"start_from": "classic"}, "only from a compact encoder"), ({"add_layers": 1000}, "layers can be added")],
)
def test_a_start_that_cannot_be_is_refused(proteins, options, message):
    with pytest.raises(ssp.InputError, match=message):
        ssp.pretrain(proteins, "esm2-8m", **options)


def test_labels_in_three_states_are_refused(proteins, tmp_path):
    (tmp_path / "three.tsv").write_text("id\tsequence\tss3\na\tMKVLA\tCHHHC\n")
    with pytest.raises(ssp.InputError, match="only ss3"):
        ssp.pretrain(proteins, "esm2-8m", labelled=tmp_path / "three.tsv")
