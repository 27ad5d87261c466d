"""A layer that reads a window of positions, for arrays, tensors and a graph's symbols."""

from ssp.meta.arrays import Array, namespace


def convolve(inputs: Array, matrix: Array, bias: Array, window: int) -> Array:
    """From (groups, channels, ..., positions) to (groups, units, all the positions that have a whole window).

    ``matrix`` is (groups, units, window × channels), and ``bias`` is (groups, units).
    """
    xp = namespace(inputs)
    if hasattr(xp, "convolve_groups"):
        return xp.convolve_groups(inputs, matrix, bias, window)
    # Slices and one product have a quicker gradient than torch's grouped convolution.
    length = inputs.shape[-1] - window + 1
    windows = xp.concatenate([inputs[..., at : at + length] for at in range(window)], axis=1)
    return matrix @ windows.reshape(len(matrix), matrix.shape[-1], -1) + bias[..., None]
