import numpy as np
import pytest

from ssp.model.catalogue import SHIPPED
from tests.golden import golden, predicted


@pytest.mark.parametrize("name", SHIPPED)
def test_float32_gives_the_golden_probabilities(name, needs_weights):
    needs_weights(name)
    for found, expected in zip(predicted(name, device="cpu", precision="float32"), golden(name), strict=True):
        np.testing.assert_allclose(found.state_probabilities, expected.state_probabilities, atol=2e-4)
        np.testing.assert_allclose(found.ambiguity, expected.ambiguity, atol=2e-4)
