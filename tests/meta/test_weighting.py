import numpy as np
import pytest

from ssp import meta


@pytest.mark.parametrize("error", meta.ERRORS.values(), ids=meta.ERRORS)
def test_balancing_on_true_errors_gives_the_best_pool(error):
    rng = np.random.default_rng(0)
    targets, *members = 0.02 + 0.94 * rng.dirichlet(np.ones(3), size=(5, 30))
    members = np.array(members)
    weights = meta.balancing_weights([error(targets, member).mean() for member in members], members, error)

    def pool_error(weights):
        return error(targets, error.pool(members, weights)).mean()

    assert weights.sum() == pytest.approx(1)
    assert pool_error(weights) <= min(map(pool_error, rng.dirichlet(np.full(4, 0.7), 300))) + 1e-9


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_balancing_weighs_independent_members_by_precision_in_any_units(unit):
    members = unit * np.diag([1.0, 2.0, 4.0])
    weights = meta.balancing_weights((members**2).mean(axis=1) / 2, members)
    assert weights == pytest.approx(np.array([16, 4, 1]) / 21, abs=1e-4)


def test_maximal_ambiguity_takes_the_extremes():
    assert meta.maximal_ambiguity_weights([[0.0], [1.0], [3.0]]) == pytest.approx([0.5, 0, 0.5], abs=1e-4)


def test_bumping_takes_the_best():
    assert meta.bumping_weights([0.3, 0.1, 0.2]).tolist() == [0, 1, 0]
