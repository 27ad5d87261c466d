import warnings

import pytest

import ssp
from ssp.core.targets import SS3, SS8, States
from ssp.read import table
from tests.made_up import chain_of

CLEAN = "id\tsequence\tss8\tss3\tmask\n007\tMKEVA\tCHGEC\tCHHEC\t01111\nNA\tGAV\tCTB\tCCE\t111\n"
CHAINS = [chain_of("007", "MKEVA", "CHGEC", SS8, "01111"), chain_of("NA", "GAV", "CTB", SS8, "111")]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "data.tsv").write_bytes(text.encode())
        return ssp.read_dataset(tmp_path / "data.tsv", **options)

    return read


SAVED_AS = {
    "clean": CLEAN,
    "commas": CLEAN.replace("\t", ","),
    "commas and spaces": CLEAN.replace("\t", ", "),
    "semicolons": CLEAN.replace("\t", ";"),
    "separator hint": "sep=;\n" + CLEAN.replace("\t", ";"),
    "CRLF and BOM": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "header case": CLEAN.replace("id\tsequence\tss8", "ID\t Sequence \tSS8"),
    "commented header": "#" + CLEAN,
    "title": "Chains, spring\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n\t\t\t\t\n"),
    "empty columns": CLEAN.replace("\n", "\t\t\n"),
    "quoted": '"' + CLEAN.replace("\t", '","').replace("\n", '"\n"')[:-1],
    "lower case": CLEAN.replace("MKEVA\tCHGEC", "mkeva\tchgec"),
    "L for coil": CLEAN.replace("C", "L"),
    "dash for coil": CLEAN.replace("C", "-"),
    "space for coil": CLEAN.replace("C", " "),
    "polyproline": CLEAN.replace("CHGEC", "CHGEP"),
    "anything under the mask": CLEAN.replace("CHGEC\tCHHEC", "?HGEC\tXHHEC"),
    "mask marked as text": CLEAN.replace("01111", "'01111"),
    "title with a column's name": "Sequence, structure\n" + CLEAN,
    "marked for a spreadsheet": CLEAN.replace("CHGEC\tCHHEC", "'-HGEC\t'-HHEC"),
    "other names": CLEAN.replace("id\tsequence\tss8\tss3", "name\tseq\tdssp8\tdssp3"),
    "joined files": CLEAN.replace("NA\t", "\ufeffid\tsequence\tss8\tss3\tmask\nNA\t"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_reads_like_the_clean_table(read, form):
    assert read(SAVED_AS[form]) == CHAINS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("CTB", "CT"), "line 3, row 'NA': the sequence has 3 residues, but ss8 has 2"),
        (CLEAN.replace("CCE", "CCEE"), "line 3, row 'NA'.*ss3 has 4"),
        (CLEAN.replace("CTB", "CQB"), "row 'NA': unknown label 'Q' at position 2"),
        (CLEAN.replace("CCE", "CTB"), "unknown label 'T' at position 2 of ss3"),
        (CLEAN.replace("GAV", "G-V"), "row 'NA': '-' at position 2"),
        (CLEAN.replace("GAV", "GßV"), "'ß'"),
        (CLEAN.replace("CTB\tCCE", "\t"), "row 'NA': it has no labels"),
        (CLEAN.replace("NA", ""), "line 3.*no id"),
        (CLEAN.replace("01111", "1111"), "row '007'.*leading zeros"),
        (CLEAN.replace("01111", "1.11111E+75"), "spreadsheet"),
        (CLEAN.replace("CHGEC", "#NAME?"), "spreadsheet"),
        (CLEAN.replace("01111", "01121"), "mask holds '2'"),
        (CLEAN.removesuffix("\t111\n"), "row 'NA': its mask is empty"),
        (CLEAN.replace("\t111\n", "\t111\tmore\n"), "6 cells"),
        (CLEAN.replace("NA", '"NA'), "line 3: a quotation mark"),
        (CLEAN.replace("ss3", "SS8"), "same name"),
        (CLEAN.replace("sequence", "protein"), "no sequence column"),
        ("id,sequence\na,MK\n", "no ss8 or ss3 column"),
        ("id,sequence,ss3\n", "no rows"),
        ('[{"id": "a", "primary": "MK", "ss3": [2, 2]}]', "JSON"),
        ('id\tsequence\tss3\tnote\na\tMK\tCC\t"open\nb\tMK\tCC\tshut"\n', "line 2: a quotation mark"),
        ('id,sequence,ss3,cluster\na,MK,CC,kinases\nb,MV,CC,"\n', "row 'b': its cluster is a ditto mark"),
        (">a\nMK\n", "FASTA"),
        ("\n\n", "empty"),
        ("id,sequence,ss3,mask\n" + f"a,{'K' * 40},{'H' * 40},{'1' * 15 + '0' * 25}\n" * 2, "spreadsheet"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(ssp.InputError, match=f"data.tsv.*{message}"):
        read(text)


def test_the_output_of_a_three_state_model(read):
    text = "id\tsequence\tss3\tss8\tconfidence\na\tMKE\tCHH\t\t098\n"
    assert read(text) == [chain_of("a", "MKE", "CHH", SS3, "111")]


def test_three_states_on_request_or_when_a_row_lacks_eight(read):
    assert [chain.labels for chain in read(CLEAN, labels="SS3")] == ["CHHEC", "CCE"]
    with pytest.warns(ssp.InputWarning, match="'NA' has no ss8"):
        assert read(CLEAN.replace("CTB", "")) == read(CLEAN, labels="ss3")


def test_own_labels_keep_their_case_and_ignore_what_is_masked(read):
    chains = read("id,sequence,Membrane,mask\na,MKEV,?iML,0111\nb,GA,o-,11\n", labels="membrane")
    assert {chain.observed[0].target for chain in chains} == {States("membrane", "-LMio")}
    assert [chain.labels for chain in chains] == ["-iML", "o-"]


def test_fields_beyond_the_csv_modules_usual_limit(read):
    (chain,) = read(f"id,sequence,ss3\ngiant,{'MK' * 100_000},{'HC' * 100_000}\n")
    assert len(chain.labels) == 200_000


def test_an_endless_line_is_refused(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(ssp.InputError, match="line 4: longer than the limit"):
        read(CLEAN + "M" * 1000)


@pytest.mark.parametrize("delimiter", "\t,;")
def test_ditto_marks_swallow_no_row(read, delimiter):
    text = 'id|note|sequence|ss3|by\na|X-ray|MK|CH|me\nb|"|MV|CH|"\nc|"|MI|CH|you\nd|"|MF|CH|"\n'
    assert [chain.sequence for chain in read(text.replace("|", delimiter))] == ["MK", "MV", "MI", "MF"]


def test_a_note_may_have_several_lines(read):
    text = 'id,sequence,ss3,note\na,MK,CH,"one, two,\nthree, four, five"\nb,MV,CQ,\n'
    with pytest.raises(ssp.InputError, match="line 4, row 'b'"):
        read(text)
    assert [chain.id for chain in read(text.replace("Q", "H"))] == ["a", "b"]


def test_ids_lose_the_mark_that_keeps_them_text(read):
    assert [chain.id for chain in read("id,sequence,ss3\n'=1+1,MK,CH\n'tis,MK,CH\n")] == ["=1+1", "'tis"]


def test_three_states_that_contradict_the_eight_are_reported(read):
    with pytest.warns(ssp.InputWarning, match="contradicts ss8 at 2 residues, first in row 'NA'"):
        assert read(CLEAN.replace("CCE", "HHE")) == CHAINS
    with warnings.catch_warnings(action="error"):
        assert read(CLEAN.replace("CHHEC", "EHHEC")) == CHAINS  # under the mask
        assert read(CLEAN.replace("CCE", "HHE"), labels="ss3")[1].ss3 == "HHE"


def test_three_states_follow_from_eight(read):
    assert read("id,sequence,ss8\na,MKE,GBT\n", labels=[SS3]) == [chain_of("a", "MKE", "HEC", SS3, "111")]


def test_missing_columns_are_skipped_only_on_request(read):
    text, wanted = "id,sequence,ss3\na,MK,CH\n", [SS8, ssp.Angles("phi")]
    assert read(text, labels=wanted, skip_missing=True) == [chain_of("a", "MK", "CH", SS3, "11")]
    with pytest.raises(ssp.InputError, match="no ss8 column"):
        read(text, labels=wanted)
    with pytest.raises(ssp.InputError, match="no phi column"):
        read(text, labels=wanted[1:], skip_missing=True)


@pytest.mark.parametrize(("labels", "message"), [("ss3,SS3", "twice"), ("ss3,", "names"), ("mask", "cannot be")])
def test_bad_requests_for_labels(read, labels, message):
    with pytest.raises(ssp.InputError, match=message):
        read(CLEAN, labels=labels)
