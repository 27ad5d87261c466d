"""Sets of indices that merge, held as a list in which each index names its parent."""


def root(parents: list[int], index: int) -> int:
    """The index that stands for this one's set. Shortens the path on the way."""
    while parents[index] != index:
        parents[index] = parents[parents[index]]
        index = parents[index]
    return index
