import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from ssp.write.formats.columns import decimals, join

magnitudes = st.sampled_from([1e-5, 1, 10, 180, 1e5, 1e30])
numbers = magnitudes.flatmap(lambda top: st.lists(st.floats(-top, top), min_size=1, max_size=6))


@given(numbers, st.integers(1, 9))
@example([-63.5, 12345.6], 1)
@example([-9999.9, 9999.9, 0, -0.04, -0.06], 1)
@example([9.99996, 0.5], 4)
@example([1.2345e-5, -3e-6], 9)
@example([float("nan"), 1], 2)
def test_decimals_are_what_printf_gives(values, places):
    column = np.float32(values)
    expected = "".join(f",{value:z.{places}f},{-value:z.{places}f}\n" for value in column.tolist())
    assert join(decimals(np.column_stack([column, -column]), places, before=","), "\n") == expected
    assert join(decimals(abs(column), places), " ") == "".join(f"{abs(value):.{places}f} " for value in column.tolist())
