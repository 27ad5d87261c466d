import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ssp.write.cells import as_text, without_mark


@given(st.text("'=+-@ \t\ra1", max_size=5))
@example("'=1+1")
@example("'")
def test_a_cell_is_never_a_formula_and_gives_its_text_back(text):
    cell = as_text(text)
    assert not cell.lstrip(" ").startswith(tuple("=+-@\t\r"))
    assert without_mark(cell) == text


@pytest.mark.parametrize("text", ["", "'quoted'", "5'-end", "0123456789", "a=b"])
def test_other_text_is_neither_marked_nor_unmarked(text):
    assert as_text(text) == without_mark(text) == text
