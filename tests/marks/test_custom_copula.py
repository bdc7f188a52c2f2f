import pickle
from dataclasses import replace

import numpy as np
import pytest

import graphdial as gd


class OwnFrank(gd.CustomCopula):
    theta_range = (0, 12)

    def cdf(self, u, v):
        t = self.theta
        if t < 1e-9:
            return u * v
        return -np.log1p(np.expm1(-t * u) * np.expm1(-t * v) / np.expm1(-t)) / t


class OwnGumbel(gd.CustomCopula):
    def cdf(self, u, v):
        return np.exp(-np.hypot(np.log(u), np.log(v)))


class HeavyInTheMiddle(gd.CustomCopula):
    def cdf(self, u, v):
        return u * v + u * (1 - u) * np.sin(2 * np.pi * v) / (2 * np.pi)


@pytest.mark.parametrize(
    ("own", "known"), [(OwnFrank(5), gd.Frank(5)), (OwnGumbel(), gd.Gumbel(2))]
)
def test_a_distribution_function_gives_the_closed_forms(own, known):
    place, uniform = np.random.default_rng(1).random((2, 5000))
    found = own.weight_tail(place, uniform)
    assert found == pytest.approx(known.weight_tail(place, uniform), abs=1e-5)
    assert own.tau == pytest.approx(known.tau, abs=1e-4)
    assert own.gathers_hubs == known.gathers_hubs
    model = gd.CoLaS(regime="fixed_range", rho=10, lam=4, weights=gd.LogNormal(0, 0.5))
    limits = [replace(model, copula=copula).limits().assortativity for copula in (own, known)]
    assert limits[0] == pytest.approx(limits[1], rel=1e-4)
    assert pickle.loads(pickle.dumps(own)) == own


def test_dependence_without_rank_correlation_still_sorts_the_nodes():
    model = gd.CoLaS(regime="fixed_range", dimension=1, rho=10, lam=6, link="linear")
    model = replace(model, weights=gd.Uniform(), copula=HeavyInTheMiddle())
    assert model.copula.tau == 0
    # E[W | x] = 1/2 − cos(2πx)/6.
    assert model.mean_degree() == pytest.approx(12 * (1 / 4 + 1 / 72), rel=1e-3)
    with pytest.raises(ValueError, match="tau must rise through 0"):
        model.copula_family()


def test_theta_is_estimated_in_a_family_of_ones_own():
    model = gd.CoLaS(regime="fixed_range", dimension=1, rho=10, lam=6, weights=gd.Uniform())
    graph = replace(model, copula=gd.Frank(5)).sample(1000, rng=1)
    own, known = (
        gd.estimate(graph, replace(model, copula=copula), samples=48, rng=1)
        for copula in (OwnFrank(), gd.Frank(0))
    )
    assert known.theta_interval[0] < own.theta < known.theta_interval[1]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (lambda u, v: u * u * v, "C.u, 1. must be u"),
        (lambda u, v: u * v * (1 + 3 * (1 - u) * (1 - v)), "gives a rectangle the mass -"),
        (lambda u, v: np.where(u < 1, u * v, np.nan), "must be finite"),
    ],
)
def test_what_is_no_copula_is_refused(formula, message):
    with pytest.raises(ValueError, match=message):
        type("Own", (gd.CustomCopula,), {"cdf": staticmethod(formula)})()
