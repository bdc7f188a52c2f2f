import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from colas_oracles import ORACLES
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats
from threadpoolctl import threadpool_info

import graphdial as gd
from graphdial.theory.colas.closed_forms import constant_transitivity_curve, fgm_limits
from graphdial.theory.colas.triangles import discounted_transitivity


def headline(model):
    limits = model.limits()
    return limits.mean_degree, limits.transitivity, limits.assortativity


def solved_case(theta, **parameters):
    fixed = {"regime": "fixed_range", "dimension": 1, "link": "linear", "rho": 10}
    return gd.CoLaS(weights=gd.Uniform(), copula=gd.FGM(theta), **fixed | parameters)


@pytest.mark.parametrize("name", ORACLES)
def test_limits_match_the_oracles(name):
    model, expected, tolerance, _ = ORACLES[name]
    assert headline(model) == pytest.approx(expected, rel=tolerance)
    # `mean_degree` interpolates the link, and the linear one has a corner.
    mean_degree = pytest.approx(expected[0], rel=1e-3 if model.link == "linear" else 1e-6)
    assert model.mean_degree() == mean_degree
    assert model.mean_degree(n=10**12) == mean_degree


@pytest.mark.parametrize(
    ("kernel", "dimension", "expected"),
    [
        ("ball", 1, (2, 3)),
        ("ball", 2, (math.pi, math.pi**2 - 3 * math.sqrt(3) * math.pi / 4)),
        ("ball", 3, (4 * math.pi / 3, 5 * math.pi**2 / 6)),
        ("cube", 4, (2**4, 3**4)),
        ("triangular", 1, (1, 11 / 20)),
        ("epanechnikov", 1, (4 / 3, 47 / 40)),
    ],
)
def test_kernel_constants(kernel, dimension, expected):
    model = gd.CoLaS(rho=1, kernel=kernel, dimension=dimension)
    assert model.kernel_constants() == pytest.approx(expected, rel=1e-5)


@given(st.floats(-1, 1), st.floats(0.01, 10))
def test_closed_forms_match_quadrature(theta, lam):
    expected = fgm_limits(theta=theta, lam=lam, rho=10)
    assert headline(solved_case(theta, lam=lam)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("theta", "linear", "exponential"), [(0, 0.08, 0.0729), (1, 0.1673, 0.1533)]
)
def test_the_curve_of_constant_transitivity(theta, linear, exponential):
    lam, assortativity = constant_transitivity_curve(theta=theta, transitivity=0.1, rho=10)
    assert assortativity == pytest.approx(linear, abs=5e-5)
    assert solved_case(theta).with_transitivity(0.1).lam == pytest.approx(lam)
    curved = solved_case(theta, lam=lam, link="exponential")
    assert curved.limits().assortativity == pytest.approx(exponential, abs=5e-5)


def test_the_first_order_term_is_the_slope_at_zero():
    model = solved_case(0, lam=1e-5, link="exponential", kernel="triangular", dimension=2)
    model = replace(model, weights=gd.LogNormal(0, 0.5), copula=gd.Clayton(2))
    assert model.first_order_transitivity() == pytest.approx(model.limits().transitivity, rel=1e-4)


@given(
    st.sampled_from(["ball", "cube", "triangular"]),
    st.integers(1, 5),
    st.sampled_from(["linear", "exponential"]),
    st.floats(0.1, 30),
)
def test_with_equal_weights_the_regimes_agree_and_nothing_is_sorted(kernel, dimension, link, lam):
    model = gd.CoLaS(rho=5, lam=lam, kernel=kernel, dimension=dimension, link=link)
    limits = model.limits()
    assert headline(replace(model, regime="fixed_range")) == pytest.approx(headline(model))
    assert limits.sorting == pytest.approx(0, abs=1e-9)
    assert limits.common_neighbours == pytest.approx(limits.transitivity)


def test_discrete_weights_are_summed_exactly():
    values, shares = np.array([0, 1, 4]), np.array([0.2, 0.7, 0.1])
    model = gd.CoLaS(regime="fixed_range", dimension=1, rho=5, weights=gd.Empirical(values, shares))
    means = 2 * 5 * -np.expm1(-np.outer(values, values) / 5) @ shares
    assert model.mean_degree() == pytest.approx(shares @ means)
    degrees = np.arange(12)
    expected = stats.poisson.pmf(degrees[:, None], means) @ shares
    assert model.degree_pmf(degrees) == pytest.approx(expected, rel=1e-5)


def test_intensity_integrates_over_the_weights_at_the_same_place():
    model = solved_case(-0.8, lam=6, link="exponential")

    def neighbours(other):
        return 20 * -math.expm1(-0.6 * 0.7 * other) * (1 - 0.8 * (1 - 2 * other) * (1 - 2 * 0.2))

    assert model.intensity(0.7, 0.2) == pytest.approx(integrate.quad(neighbours, 0, 1)[0])


def test_conditional_moments_of_a_lognormal_under_a_gaussian_copula():
    model = gd.CoLaS(rho=1, weights=gd.LogNormal(0, 0.5), copula=gd.Gaussian(-0.6))
    positions = np.array([1e-6, 0.3, 0.99])
    expected = np.exp(-0.6 * special.ndtri(positions) + 0.64 / 2)
    assert model.conditional_moment(2, positions) == pytest.approx(expected, rel=1e-5)


def test_independent_pareto_weights_give_the_degree_law_of_the_hscm():
    model = gd.CoLaS(rho=20, weights=gd.Pareto(2)).with_mean_degree(10)
    degrees = [0, 1, 10, 100, 10_000, 1_000_000]
    expected = gd.HSCM(alpha=2, nu=10).degree_pmf(degrees)
    assert model.degree_pmf(degrees) / expected == pytest.approx(np.ones(6), rel=1e-4)


def test_the_tail_constant_describes_the_degree_law():
    model = gd.CoLaS(
        dimension=1, rho=1, lam=0.5, link="linear", weights=gd.Pareto(3), copula=gd.FGM(1)
    )
    constant = model.limits().tail_constant
    assert constant == pytest.approx(4.1904)
    assert model.degree_pmf(2000) * 2000**4 / 3 == pytest.approx(constant, rel=0.005)


@pytest.mark.parametrize(
    ("copula", "index"),
    [
        *((copula, 3) for copula in (gd.FGM(1), gd.Frank(5), gd.Clayton(2), gd.Gumbel(1))),
        (gd.Gumbel(1.5), 1.5),
        (gd.Gaussian(0.5), 2.71),
        (gd.Gaussian(-0.75), 2.05),
    ],
)
def test_the_copula_can_change_the_tail_index(copula, index):
    model = gd.CoLaS(rho=5, weights=gd.Pareto(3), copula=copula)
    assert model.limits().tail_index == pytest.approx(index, abs=0.005)
    assert replace(model, regime="fixed_range").limits().tail_index == math.inf


@pytest.mark.parametrize(
    ("alpha", "copula", "pattern", "reason"),
    [
        (2.5, gd.Frank(3), "++0", "third moment is infinite"),
        (1.5, gd.Frank(3), "+0?", "second moment is infinite"),
        (1.2, gd.Independence(), "+??", "no known limit"),
        (0.9, gd.Independence(), "∞??", "grows with n"),
        (5, gd.Gumbel(2), "++?", "no known limit"),
        (3.001, gd.Independence(), "++?", "out of reach"),
    ],
)
def test_degenerate_limits_say_why(alpha, copula, pattern, reason):
    model = gd.CoLaS(rho=5, weights=gd.Pareto(alpha), copula=copula)
    kinds = ("?" if math.isnan(x) else {0: "0", math.inf: "∞"}.get(x, "+") for x in headline(model))
    assert "".join(kinds) == pattern
    assert reason in " ".join(model.limits().notes)


def test_a_moment_close_to_diverging_is_still_exact():
    alpha, model = 3.1, gd.CoLaS(dimension=1, rho=1, link="linear", weights=gd.Pareto(3.1))
    m1, m2, m3 = (alpha / (alpha - power) for power in (1, 2, 3))
    neighbour_degree = 2 * m2
    spread = 4 * m3 * m1 - neighbour_degree**2 + neighbour_degree
    limits = model.limits()
    assert limits.assortativity == pytest.approx(limits.transitivity * neighbour_degree / spread)


def test_the_theta_for_an_assortativity():
    start = gd.CoLaS(rho=4, lam=2, weights=gd.Pareto(8), copula=gd.Clayton(0))
    found = start.with_assortativity(0.25)
    assert found.limits().assortativity == pytest.approx(0.25)
    assert found.mean_degree() == pytest.approx(start.mean_degree())
    with pytest.raises(ValueError, match=r"assortativity must be from 0\.1\d+ to .* not -0\.2"):
        start.with_assortativity(-0.2)
    with pytest.raises(ValueError, match="degenerate"):
        replace(start, weights=gd.Pareto(2.5)).with_assortativity(0.1)


def test_requests_above_a_ceiling_state_it():
    model = gd.CoLaS(regime="fixed_range", rho=10, weights=gd.Pareto(3))
    with pytest.raises(ValueError, match=r"in the limit must be below 31\.4159.* not 40"):
        model.with_mean_degree(40)
    with pytest.raises(ValueError, match=r"at n = 5 must be below 4,.* not 4\.5"):
        model.with_mean_degree(4.5, n=5)
    with pytest.raises(ValueError, match=r"transitivity must be below 0\.5865"):
        model.with_transitivity(0.6)
    with pytest.raises(ValueError, match="give the number of nodes"):
        gd.CoLaS(rho=10, weights=gd.Pareto(1)).with_mean_degree(5)


def test_concurrent_calls_agree_and_leave_blas_as_it_was():
    model = ORACLES["fr-exp-d2-fgm-pareto"].model
    expected, before = headline(model), threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(headline, [model] * 12)) == {expected}
    assert threadpool_info() == before


@pytest.mark.parametrize(
    "model",
    [
        gd.CoLaS(regime="fixed_range", rho=10, lam=4, kernel="triangular", copula=gd.Frank(5)),
        gd.CoLaS(rho=4, lam=2, kernel="triangular", copula=gd.Frank(-5)),
        gd.CoLaS(rho=4, lam=2, dimension=1, copula=gd.Gaussian(0.5)),
    ],
    ids=["fixed_range", "heavy_tail", "heavy_tail_on_a_line"],
)
def test_triangles_at_a_node_follow_its_marks(model):
    model = replace(model, weights=gd.LogNormal(0, 0.5))
    ratios, discounted = [], []
    for seed in range(12):
        graph = model.sample(20_000, rng=seed)
        weight, place = graph.marks["weight"], 1 - np.abs(2 * graph.marks["position"][:, 0] - 1)
        groups, closed = 2 * (weight > 1) + (place > 0.5), gd.node_triangles(graph)
        expected = model.triangle_intensity(weight, place)
        ratios.append(np.bincount(groups, closed) / np.bincount(groups, expected))
        k = graph.degrees
        discounted.append(2 * closed @ 0.8**k / (k * (k - 1) @ 0.8**k))
    assert np.all(np.abs(np.mean(ratios, axis=0) - 1) < 4 * stats.sem(ratios))
    limit = discounted_transitivity(model, 0.8)
    assert np.mean(discounted) == pytest.approx(limit, abs=4 * stats.sem(discounted))
    assert discounted_transitivity(model, 1) == pytest.approx(model.limits().transitivity, rel=1e-4)


@pytest.mark.parametrize("regime", ["fixed_range", "heavy_tail"])
def test_edge_probabilities_add_up_to_the_intensity(regime):
    model = gd.CoLaS(regime=regime, dimension=1, rho=4, lam=2, kernel="triangular")
    distances = np.linspace(0, 3, 3001)
    area = 2 * np.trapezoid(model.edge_probability(2.5, 1, distances), distances)
    assert model.rho * area == pytest.approx(model.intensity(2.5, 0.5), rel=1e-5)
