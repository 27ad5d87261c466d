import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ssp.meta.folds import assign_folds

rows = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 500)), min_size=1, max_size=80)


@given(rows, st.integers(1, 8), st.integers(0, 99))
def test_folds_keep_groups_whole_and_are_balanced(rows, n_folds, seed):
    groups, sizes = np.array(rows).T
    folds = assign_folds(groups, n_folds, np.random.default_rng(seed), sizes)

    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert len(set(folds)) == min(n_folds, len(set(groups)))
    assert np.ptp(np.bincount(folds, sizes, n_folds)) <= np.bincount(groups, sizes).max()


def test_the_seed_decides_the_folds():
    names = [f"cluster{number}" for number in range(70)]
    first, again, other = (assign_folds(names, 7, np.random.default_rng(seed)) for seed in (0, 0, 1))

    assert np.bincount(first).tolist() == [10] * 7
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
