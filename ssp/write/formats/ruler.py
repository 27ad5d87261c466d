"""The line of numbers beside a block of residues."""

from collections.abc import Sequence


def ruler(numbers: Sequence[str]) -> str:
    """Each multiple of ten ends over its residue, where there is room.

    Examples
    --------
    >>> ruler(["8", "9", "10", "10A", "", "", "19", "20"])
    ' 10   20'
    """
    line = ""
    for column, number in enumerate(numbers, 1):
        if number.endswith("0") and column - len(line) >= len(number) + bool(line):
            line += number.rjust(column - len(line))
    return line
