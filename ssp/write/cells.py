"""Keeps users' text from running as a formula when a table is opened in a spreadsheet."""

import re

# Apostrophes are looked past, so that text which only seems marked gets a mark of its own, and comes back whole.
_FORMULA = re.compile(r"[' ]*[-=+@\t\r]")


def as_text(text: str) -> str:
    """The cell for ``text``: an apostrophe marks what a spreadsheet would take for a formula.

    Examples
    --------
    >>> as_text("=1+1"), as_text("P69905"), as_text("5'-nucleotidase")
    ("'=1+1", 'P69905', "5'-nucleotidase")
    """
    return "'" + text if _FORMULA.match(text) else text


def without_mark(cell: str) -> str:
    """The exact inverse of :func:`as_text`. A cell that it did not mark is left as it is."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
