import numpy as np
import pytest
from scipy import special

from graphdial.marks.piecewise import Piecewise, normal_cdf, normal_quantile

DRAWS = np.random.default_rng(1).random(10_000)


@pytest.mark.parametrize("power", [-1, -0.4, 1])
def test_a_power_keeps_its_digits_and_stops_at_the_ends(power):
    table, x = Piecewise(lambda x: x**power, 2.0**-53, 1), 2.0 ** (-53 * DRAWS)
    np.testing.assert_allclose(table(x), x**power, rtol=1e-13)
    np.testing.assert_allclose(table(np.array([-1, 0, 1, 7])), [2.0 ** (-53 * power)] * 2 + [1, 1])


def test_the_normal_law_agrees_with_scipy_far_into_its_tails():
    p = np.concatenate([DRAWS, 10 ** (-300 * DRAWS), 1 - 10 ** (-15 * DRAWS), [0.5]])
    np.testing.assert_allclose(normal_quantile(p), special.ndtri(p), rtol=0, atol=1e-13)
    z = 50 * DRAWS - 37
    np.testing.assert_allclose(normal_cdf(z), special.ndtr(z), rtol=1e-10)
