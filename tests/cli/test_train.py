import os
import resource
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from click.testing import CliRunner

import ssp
from ssp.cli import cli


@pytest.fixture(scope="module")
def arguments(rule_chains, proteins, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    ssp.write_dataset([replace(chain, cluster=chain.id) for chain in rule_chains], folder / "chains.tsv")
    (folder / "unlabelled.fasta").write_text(f">one\n{proteins[0]}\n")
    options = ["--encoder", "sparse", "--epochs", "30", "--threads", "1", "--device", "cpu"]
    return ["train", str(folder / "chains.tsv"), "--unlabelled", str(folder / "unlabelled.fasta"), *options]


@pytest.fixture(scope="module")
def unbroken(arguments, ssp_command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    result = ssp_command(*arguments, "-o", folder / "model.h5", "--plot", folder / "errors.svg")
    assert (result.returncode, result.stdout) == (0, "")
    assert "Epoch 30: member error" in result.stderr
    return folder / "model.h5"


def test_a_run_leaves_a_model_and_a_plot(unbroken):
    assert sorted(path.name for path in unbroken.parent.iterdir()) == ["errors.svg", "model.h5"]
    assert "estimated ensemble error" in unbroken.with_name("errors.svg").read_text()
    assert "7 × 260-50-3" in CliRunner().invoke(cli, ["models", str(unbroken)]).output


def test_a_run_killed_three_times_ends_in_the_same_model(arguments, unbroken, ssp_command, tmp_path):
    output = tmp_path / "model.h5"
    for epoch, delay, stop in [(2, 0, signal.SIGKILL), (8, 0.02, signal.SIGINT), (15, 0.035, signal.SIGKILL)]:
        with subprocess.Popen(
            [sys.executable, "-m", "ssp", *arguments, "-o", output], stderr=subprocess.PIPE, text=True
        ) as run:
            next(line for line in run.stderr if line.startswith("Epoch") and int(line.split()[1][:-1]) >= epoch)
            time.sleep(delay)
            run.send_signal(stop)
            assert "Traceback" not in run.stderr.read()
        assert run.returncode == (130 if stop == signal.SIGINT else -stop)
        assert not output.exists()
    assert "Resuming after epoch" in ssp_command(*arguments, "-o", output).stderr
    assert output.read_bytes() == unbroken.read_bytes()


def test_two_processes_reach_the_same_error(arguments, unbroken, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    loopback = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    command = [*torchrun, *loopback, "-m", "ssp", *arguments, "-o", tmp_path / "model.h5"]
    result = subprocess.run(
        command,
        capture_output=True,
        text=True,
        timeout=200,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        check=True,
    )
    assert result.stderr.count("Epoch 30:") == 1
    two, one = (ssp.load(path).contents.ensembles[0].training["kept"] for path in (tmp_path / "model.h5", unbroken))
    assert two["member_error"] == pytest.approx(one["member_error"], rel=0.01)


def test_a_full_disk_leaves_no_model(arguments, ssp_command, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    result = ssp_command(*arguments, "-o", tmp_path / "model.h5", preexec_fn=limit_files)
    assert result.returncode == 1
    assert result.stderr.splitlines()[1:] == [f"Error: {tmp_path / 'model.h5.checkpoint'}: File too large"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["-o", "missing/model.h5"], "cannot write"),
        (["-o", "."], "ordinary file"),
        (["-o", "model.h5", "--plot", "errors.txt"], "must end in"),
        (["-o", "z.png", "--plot", "z.png"], "named twice"),
        (["-o", "model.h5", "--encoder", "esm"], "the encoders are"),
    ],
)
def test_mistakes_are_refused_before_training(arguments, more, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(cli, [*arguments, *more])
    assert result.exit_code == 1
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_data_is_never_overwritten(arguments):
    assert "also an input" in CliRunner().invoke(cli, [*arguments, "-o", arguments[1]]).stderr


def test_models_lists_every_shipped_model():
    names = [line.split()[0] for line in CliRunner().invoke(cli, ["models"]).output.splitlines()[1:7]]
    assert names == ["classic", "compact", "esm2-8m", "esm2-35m", "esm2-150m", "esm2-650m"]


def test_several_columns_train_together_and_each_ensemble_is_plotted(tmp_path, rule_chains):
    rows = ["id\tsequence\tss8\tcluster\texposure\tphi"]
    for chain in rule_chains[:14]:
        numbers = [",".join(f"{scale * (ord(letter) - 65):g}" for letter in chain.sequence) for scale in (0.04, -7)]
        rows.append("\t".join([chain.id, chain.sequence, chain.ss8, chain.id, *numbers]))
    (tmp_path / "data.tsv").write_text("\n".join(rows))
    options = ["--labels", "rsa=exposure+phi,ss8", "--encoder", "sparse", "--epochs", "1", "--threads", "1"]
    outputs = ["-o", str(tmp_path / "model.h5"), "--plot", str(tmp_path / "errors.svg")]
    assert CliRunner().invoke(cli, ["train", str(tmp_path / "data.tsv"), *options, *outputs]).exit_code == 0
    prediction = ssp.load(tmp_path / "model.h5").predict("MKVLA")
    assert list(prediction.tracks) == ["ss3", "rsa", "phi"]
    assert all(title in (tmp_path / "errors.svg").read_text() for title in ("ss3", "rsa+phi"))


def test_without_torch_help_works_and_training_names_the_extra(arguments, tmp_path):
    script = f"""
import sys
sys.modules["torch"] = None
import ssp
from click.testing import CliRunner
from ssp.cli import cli
for command in ({arguments!r}, ["pretrain", "some.fasta"]):
    assert CliRunner().invoke(cli, [command[0], "--help"]).exit_code == 0
    print(CliRunner().invoke(cli, [*command, "-o", "model.h5"]).stderr, end="")
try:
    ssp.train([])
except ssp.SetupError as error:
    print(error)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=tmp_path)
    assert ["[train]" in line for line in result.stdout.splitlines()] == [True] * 3
