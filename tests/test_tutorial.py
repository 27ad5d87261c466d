import re
import shlex

import ssp
from tests.structures.samples import ROOT, needs_mkdssp, needs_mmseqs, run_ssp


@needs_mkdssp
@needs_mmseqs
def test_the_tutorial_runs_as_written(tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.DOTALL)
    done = {}
    for program, command, *arguments in map(shlex.split, "".join(blocks).splitlines()):
        assert program == "ssp"
        done[command] = run_ssp(command, *arguments, cwd=tmp_path)
        assert done[command].returncode == 0, done[command].stderr

    assert "14 chains in 12 clusters" in done["dataset"].stderr
    assert "Q3" in done["evaluate"].stdout
    assert re.search(r"trained on: 0$", done["evaluate"].stdout, re.MULTILINE)
    assert re.search(r"homologue in the training set: 0$", done["evaluate"].stdout, re.MULTILINE)
    predicted = [row.split("\t")[0] for row in done["predict"].stdout.splitlines()[1:]]
    assert predicted == [protein.id for protein in ssp.read_fasta(ROOT / "data" / "examples.fasta")]
