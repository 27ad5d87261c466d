"""Text that is no protein, and odd proteins that must not be taken for it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp
from ssp.read.residues import SequenceError, check_header, clean_sequence
from ssp.storage.locations import bundled

GB1 = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"
STATES = "CEEEEEEECSSCEEEEEEECSSHHHHHHHHHHHHHHTTCCSEEEEETTTTEEEEEC"
REAL = [protein.sequence for protein in ssp.read_fasta(bundled("data/unlabelled.fasta.gz"))]

REFUSED = {
    "looks like words": [
        *["Sequence unavailable", "SEQUENCE UNAVAILABLE", "sequence unavailable", "Sequenceunavailable"],
        *["No UTR is annotated for this transcript", "No sequence found.", "missing data", "Empty", "None"],
        *["hypothetical protein", "regulatory protein", "not found", "Please select a Sequence attribute"],
        *[f"{wrapped}\n{GB1}" for wrapped in ("Homo sapiens", "kinase", "isoform 2", "PRECURSOR", "KINASE ALPHA")],
        *[f"{wrapped}\n{GB1}" for wrapped in ("DNA-binding domain", "human actin", "mitochondrial")],
        *[f"{GB1} mutant", f"{GB1}\nend of file", f"{GB1}\nDone", f"{GB1} amide", f"protein\n{GB1.lower()}"],
    ],
    "missing value": ["nan", "null", "UNKNOWN"],
    "three-letter": [
        *["Gly-Ile", "GLY ILE GLY LYS", "gly-ile-gly", "GlyIleGlyLys", "GLYILEGLYLYS", "Gly, Ile, Lys"],
        *["H-Tyr-Aib-D-Ala-Gly-Phe-NH2", "Gly–Ile–Lys", "Gly.Ile.Lys", "GLY\nILE\nLYS", "GlyIle", "Gly\tIle\tLys"],
    ],
    "end group": [
        *["Ac-AEAAK", "AC-AEAAK", "ac-aeaak", "H-AEAAK", "AEAAK-OH", "AEAAK-NH2", "AEAAK-amide", "H2N-AEAAK-COOH"],
        *["Ac - AEAAK - OH", "Dansyl-AEAAK", "AAPF-pNA", "FITC-AEAAK", "pGlu-HWSYGLRPG", "ACE-AEAAK-NME"],
    ],
    "secondary structure": [
        *[STATES.replace("C", coil) for coil in "CL -"],
        *[STATES.lower(), " ".join(STATES), "CCHHHHHHHHTTCC", "LLLHHHHHHHHHHLLLEEEELLL", f"{GB1}\n{STATES}"],
        *["  HHHHHHHHHHHH   EEEEE   EEEEE  ", f"{GB1[:30]}\n{GB1[30:]}\n{STATES[:30]}\n{STATES[30:]}"],
        *["  " + "H" * 20 + " ", "LL" + "H" * 20 + "L", "CCCCSCCCGGGGGGCCCGGGCC"],
    ],
    r"'\.' is not": ["MSEELKK.HELLD", "MSEELKK.\nHELLD", "MSEELKK...HELLD", "MSEELKK.HELLD."],
    "tabs": ["GIGKFLKEAK\tAEAAAKEAAAKA", "SIINFEKLM\tGILGFVFTL", "SIINFEKLM\tGILGFVFTL\tNLVPMVATV\tSLYNTVATL"],
}
DESIGNS = [
    *["GGGGS" * 5, "EAAAK" * 5, "HHHHHH", "GSGSHHHHHH", "HEHEHE", "GGGGSGGGGSGGGGSHHHHHHC", "CGGGGSGGGGSHHHHHHGGGGSC"],
    *["E" * 10 + "H" * 10, "E" * 15 + "L" * 15, "PTTTPTTTPTTTPTTTPTTT", "CHHHHHHC", "GPOGPOGPOGPO", "GCUG", "XBZJUO"],
    *["ALAALAALAALA", "PEPTIDE", "DYKDDDDK", "SIINFEKL", "MEAL", "AAAAAA", "VALSER", "HHHHHHEEEEEEGGGGSGGGGSGT"],
    *[f"MGSSHHHHHH SSGLVPRGSH {GB1}", f"HHHHHH ENLYFQG {GB1}", f"EQKLISEEDL\n{GB1}\nHHHHHH", " ".join(GB1)],
    *["GGGGS GGGGS GGGGS", "MKTAYIAKQR QISFVK", f"{GB1}.", f"{GB1}\nLE"],
]


@pytest.mark.parametrize(("message", "text"), [(message, text) for message in REFUSED for text in REFUSED[message]])
def test_refused(message, text):
    with pytest.raises(SequenceError, match=message):
        clean_sequence(text, aligned=False)


@pytest.mark.parametrize("text", [*DESIGNS, *map(str.lower, DESIGNS), f"mhhhhhh\n{GB1}", f"{GB1}\nTaeka"])
def test_designs_tags_and_linkers_pass(text):
    assert clean_sequence(text, aligned=False) == ("".join(text.upper().split()).rstrip("."), False)


@pytest.mark.parametrize(
    ("text", "aligned"), [("H-KELAE", True), ("MK.ELAE", True), ("H-KE--LAE", None), ("MK...ELAE", None)]
)
def test_gaps_are_still_gaps(text, aligned):
    assert clean_sequence(text, aligned) == (text.replace("-", "").replace(".", ""), True)


@pytest.mark.parametrize(
    ("header", "text"),
    [
        *[(header, "CCO") for header in ("B|smiles", "C|ccd|", "ligand|name=ethanol", "1ABC:A:secstr")],
        *[(header, "TGTGAGCG") for header in ("1abc_B mol:na length:8", "B|DNA", "rna|name=guide", "x [moltype=DNA]")],
        ("1LCD_1|Chain A[auth B]|DNA (5'-D(*AP*AP*TP*TP*G)-3')|", "AATTG"),
        ("let-7 miRNA", "ugagguaguagguuguauaguu"),
    ],
)
def test_a_header_that_says_so(header, text):
    with pytest.raises(SequenceError, match="header says"):
        check_header(header, text)


def test_a_header_that_only_mentions_it(tmp_path):
    headers = ["sp|P1|DPO1_ECOLI DNA polymerase I", "ligand", "A|protein|", "1abc_A mol:protein  RNA LIGASE", "RNA"]
    (tmp_path / "in.fa").write_text("".join(f">{each}\n{GB1}\n" for each in headers) + ">x DNA-binding\nAAAA\n")
    assert len(list(ssp.read_fasta(tmp_path / "in.fa"))) == 6


@given(
    st.integers(0, 199), st.integers(1, 200), st.sampled_from([50, 60, 80]), st.sampled_from(["", " ", "\t", "\xa0"])
)
def test_no_layout_or_case_makes_a_real_protein_look_like_anything_else(number, length, width, space):
    sequence = REAL[number][:length]
    lines = [sequence[start : start + width] for start in range(0, len(sequence), width)]
    text = "\n".join(space.join(line[start : start + 10] for start in range(0, len(line), 10)) for line in lines)
    assert clean_sequence(text) == clean_sequence(text.lower()) == (sequence, False)
