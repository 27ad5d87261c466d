"""The hidden-unit activation of the dissertation's appendix B."""

from ssp.meta.arrays import Array, namespace


def leaky_tanh(x: Array) -> Array:
    """``tanh x + 0.1 log cosh x``. Its slope tends to ±0.1, so saturated units keep learning."""
    xp = namespace(x)
    tanh = xp.tanh(x)
    # log cosh x = |x| − log(1 + |tanh x|), which reuses the tanh and cannot overflow.
    return tanh + 0.1 * (xp.abs(x) - xp.log(1 + xp.abs(tanh)))
