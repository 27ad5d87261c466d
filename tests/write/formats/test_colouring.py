import json
import re
import subprocess
from dataclasses import replace

import pytest

import ssp
from ssp.core.places import StructureChain
from ssp.write.strips import rgb
from ssp.write.styles import Layout
from tests.made_up import needs, with_states, written
from tests.structures.samples import LAC, number_of, put, sample
from tests.write.made_up_tracks import EVERYTHING, with_tracks

HOSTILE = 'x; print("RAN") \\\n/print("RAN")#'
REPORT = """
import json
found = {}
cmd.iterate("all", "found[f'{model}/{chain}/{resi}'] = color", space={"found": found})
colours = {key: [round(255 * x) for x in cmd.get_color_tuple(color)] for key, color in found.items()}
json.dump(colours, open("out.json", "w"))
"""


def colours_in_pymol(folder, *files):
    """Of each residue, after the script has run on structures that were black."""
    (folder / "report.py").write_text("from pymol import cmd" + REPORT)
    command = ["pymol", "-cqk", *map(str, files), "-d", "color black", "out.pml", "report.py"]
    # Debian's launcher runs the first python3 on the path.
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=True, env={"PATH": "/usr/bin:/bin"}
    )
    assert not re.search(r"(?m)^RAN|Error", done.stdout + done.stderr)
    found = json.loads((folder / "out.json").read_text())
    return {place: tuple(colour) for place, colour in found.items() if any(colour)}


def expected(p, model):
    states = Layout.of(p).states
    places = zip(p.numbers, p.ss3, strict=True)
    return {f"{model}/{p.chain.name}/{number}": rgb(states[state].colour) for number, state in places if number}


@needs("pymol")
def test_pymol_colours_the_right_residues_of_both_chains_and_no_water(tmp_path):
    enzyme, peptide = ssp.load("classic").predict_many(ssp.read_proteins(sample("4ZHL.cif")))
    # Neighbours always differ, so that 60 cannot pass for 60A.
    enzyme = replace(with_states(("HEC" * 99)[: len(enzyme)], HOSTILE), chain=enzyme.chain, description=HOSTILE)
    ssp.write_predictions([enzyme, replace(peptide, origin=enzyme.origin)], tmp_path / "out.pml")
    assert {"60", "60A", "60B"} < set(enzyme.numbers)
    assert colours_in_pymol(tmp_path, sample("4ZHL.cif")) == expected(enzyme, "4ZHL") | expected(peptide, "4ZHL")


@needs("pymol")
def test_pymol_tells_structures_apart_and_finds_negative_numbers_and_unnamed_chains(tmp_path):
    files = {
        "design-1 (v2.0)": [put(line, 22, f"{number_of(line) - 20:4}") for line in LAC],
        "absent": LAC,
        "md": [put(line, 21, " ") for line in LAC],
    }
    for name, lines in files.items():
        (tmp_path / f"{name}.pdb").write_text("".join(lines) + "END\n")
    proteins = ssp.read_proteins(*(tmp_path / f"{name}.pdb" for name in files))
    first, absent, last = (
        replace(with_states((pattern * 30)[: len(protein.sequence)]), chain=protein.chain)
        for protein, pattern in zip(proteins, ["HEC", "EH", "CH"], strict=True)
    )
    ssp.write_predictions([first, absent, last], tmp_path / "out.pml")
    found = colours_in_pymol(tmp_path, "design-1 (v2.0).pdb", "md.pdb")
    assert first.numbers[0] == "-19"
    assert found == expected(first, "design-1_v2.0") | expected(last, "md")


def chimerax(predictions, tmp_path, track=""):
    ssp.write_predictions(predictions, tmp_path / "out.cxc", colour_by=track)
    return [line for line in (tmp_path / "out.cxc").read_text().splitlines() if line and not line.startswith("# ")]


def test_chimerax_names_chains_and_then_models_only_if_there_are_several(tmp_path):
    p = replace(with_states("HHEC"), chain=StructureChain("1abc", "B", ("-1", "60A", "61", ""), "GE--"))
    assert chimerax(p, tmp_path) == ["color /B:-1,60A & protein #d55e00", "color /B:61 & protein #0072b2"]
    assert chimerax(p, tmp_path, "difference") == ["color /B:-1 & protein #d0d4da", "color /B:60A & protein #cc79a7"]
    both = chimerax([p, with_states("H", 'a";b').numbered_from(5)], tmp_path)
    assert both[1:] == [
        'color ##name="1abc.*" & /B:61 & protein #0072b2',
        'color ##name="a??b.*" & :5 & protein #d55e00',
    ]


@pytest.mark.parametrize("track", ["ss3", "ss8", "confidence", "rsa", "phi", "psi", "disorder", "membrane"])
def test_every_track_gives_each_residue_one_colour(tmp_path, track):
    lines = [line.split() for line in chimerax(with_tracks(EVERYTHING), tmp_path, track)]
    assert sorted(int(number) for line in lines for number in line[1][1:].split(",")) == list(range(1, 101))
    assert len({line[-1] for line in lines}) > 1


@pytest.mark.parametrize("format", ["pymol", "chimerax"])
def test_users_text_is_never_a_command(format):
    p = replace(with_states("HHC", HOSTILE), description=HOSTILE)
    script = written([p, with_states("E")], format)
    assert all(line.startswith(("# ", "color ")) for line in script.splitlines() if line)
    assert not re.search(r"[;\\]", script)
    with pytest.raises(ssp.InputError, match="only letters and digits"):
        written(replace(p, chain=StructureChain("x", 'A";', ("1", "2", "3"))), format)


def test_what_a_script_cannot_show_is_said(tmp_path):
    with pytest.raises(ssp.InputError, match="observed needs a PDB or mmCIF file"):
        chimerax(with_states("HHC"), tmp_path, "observed")
    with pytest.warns(ssp.InputWarning, match="name and numbering of an earlier chain"):
        chimerax([with_states("HHC"), with_states("EEC")], tmp_path)
