import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from ssp.compute.pieces import MAX_PIECE, blend, pieces
from ssp.core.targets import SS3
from ssp.core.tracks import Track


def blended(parts, overlap):
    track = blend([Track(SS3, part, part[:, 0]) for part in parts], overlap)
    assert np.array_equal(track.ambiguity, track.probabilities[:, 0])
    return track.probabilities


overlaps = st.sampled_from([32, 96, 256])


@given(st.integers(1, 40_000), overlaps)
@example(1022, 256)
@example(1023, 256)
@example(1788, 256)
@example(1789, 256)
def test_blending_the_pieces_gives_back_every_position(length, overlap):
    whole = np.arange(length, dtype=np.float32)[:, None]
    parts = [whole[piece] for piece in pieces(length, overlap)]
    assert max(map(len, parts)) <= MAX_PIECE
    assert (len(parts) == 1) == (length <= MAX_PIECE)
    np.testing.assert_allclose(blended(parts, overlap), whole, rtol=1e-6)


@given(st.integers(1023, 9000), overlaps)
def test_pieces_that_disagree_leave_no_step(length, overlap):
    parts = [
        np.full((piece.stop - piece.start, 1), index % 2, np.float32)
        for index, piece in enumerate(pieces(length, overlap))
    ]
    assert np.abs(np.diff(blended(parts, overlap)[:, 0])).max() < 2.1 / overlap
