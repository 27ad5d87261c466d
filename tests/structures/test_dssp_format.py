import pytest
from Bio.PDB.DSSP import make_dssp_dict

import ssp
from tests.structures.samples import content, put, text_of

TEXT = text_of("2BEG.dssp")
LINES = TEXT.splitlines(True)
START = next(i for i, line in enumerate(LINES) if line.startswith("  #  RESIDUE")) + 1
HEAD = [line for line in LINES[:START] if "TOTAL NUMBER OF RESIDUES" not in line]
ROWS = LINES[START:]
BREAK = "    0        !              0   0    0\n"


def test_agrees_with_biopython(label, tmp_path):
    chains = label(TEXT, "2BEG.dssp")
    rows, keys = make_dssp_dict(tmp_path / "2BEG.dssp")
    assert [chain.id for chain in chains] == [f"2BEG_{name}" for name in "ABCDE"]
    assert "".join(chain.sequence for chain in chains) == "".join(rows[key][0] for key in keys)
    assert "".join(chain.labels for chain in chains) == "".join(rows[key][1] for key in keys).replace("-", "C")
    assert chains[0].assigned_by == "DSSP file, updated CMBI version by ElmK / April 1,2000"


def test_lower_case_is_cysteine_and_polyproline_is_coil(label):
    (chain,) = label([*HEAD, put(ROWS[0], 13, "a  P"), put(ROWS[1], 13, "b   "), put(ROWS[2], 13, "A  I")])
    assert content(chain) == ("CCA", "CCI", "111")


def test_a_break_becomes_masked_residues(label):
    (chain,) = label([*HEAD, *ROWS[:3], BREAK, *ROWS[6:9]])
    assert (chain.sequence, chain.mask) == ("LVFXXXDVG", "111000111")


def test_a_mixed_position_counts_once(label):
    (chain,) = label([*HEAD, *ROWS[:2], BREAK, put(ROWS[1], 13, "S"), ROWS[2]])
    assert (chain.sequence, chain.mask) == ("LVF", "111")


@pytest.mark.parametrize(("start", "field"), [(11, "A"), (11, " "), (5, "    0")])
def test_chains_survive_the_loss_of_their_ids_or_numbers(start, field, label):
    chains = label([*HEAD, *(row if "!" in row else put(row, start, field) for row in ROWS)])
    assert list(map(content, chains)) == list(map(content, label(TEXT)))
    assert len({chain.id for chain in chains}) == 5


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ([*LINES[: START + 1], put(ROWS[1], 16, "Q")], f"line {START + 2} has the unknown DSSP state 'Q'"),
        ([*LINES[:START], " ".join(ROWS[0].split())], f"line {START + 1} is not a row"),
        (LINES[: START + 20], "cut short: it has 20 of its 130 residues"),
        (HEAD, "no protein chain"),
    ],
)
def test_damage_is_named(lines, reason, label):
    with pytest.warns(ssp.InputWarning, match=reason), pytest.raises(ssp.InputError, match="no file gave"):
        label(lines)


def test_a_break_before_the_first_residue_is_ignored(label):
    (chain,) = label([*HEAD, BREAK, *ROWS[:3]])
    assert (chain.sequence, chain.mask) == ("LVF", "111")
