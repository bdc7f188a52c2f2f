from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import graphdial as gd
from graphdial.fitting.colas.curve import Family

TRUTH = gd.CoLaS(
    regime="fixed_range",
    dimension=1,
    rho=10,
    lam=10,
    link="linear",
    weights=gd.Uniform(),
    copula=gd.Gaussian(0.8),
)


def estimates(model, n, count):
    return [
        gd.estimate(model.sample(n, rng=seed), model, samples=48, rng=seed) for seed in range(count)
    ]


def covers(found, theta):
    return found.theta_interval[0] <= theta <= found.theta_interval[1]


def test_small_graphs_give_no_bias_and_honest_errors():
    found = estimates(TRUTH, 600, 20)
    for name, truth in (("theta", 0.8), ("lam", 10)):
        assert stats.ttest_1samp([getattr(one, name) for one in found], truth).pvalue > 0.001
    assert sum(covers(one, 0.8) for one in found) >= stats.binom.ppf(0.001, 20, 0.95)
    low, high = np.transpose([one.lam_interval for one in found])
    assert ((low < 10) & (high > 10)).sum() >= stats.binom.ppf(0.001, 20, 0.95)
    assert np.mean(high - low) < 2 * 2 * 1.96 * np.std([one.lam for one in found])
    assert sum(one.p_value < 0.05 for one in found) <= stats.binom.ppf(0.999, 20, 0.05)
    low, high = np.sqrt(stats.chi2.interval(0.999, 19) / np.float64(19))
    for name in ("transitivity", "assortativity"):
        spread = np.std([getattr(one, name) for one in found], ddof=1)
        assert low < spread / np.mean([getattr(one, f"{name}_error") for one in found]) < high
    seen = np.corrcoef([(one.transitivity, one.assortativity) for one in found], rowvar=False)
    covariance = np.mean([one.covariance for one in found], axis=0)
    stated = covariance[0, 1] / np.sqrt(covariance.diagonal().prod())
    assert np.arctanh(seen[0, 1]) == pytest.approx(np.arctanh(stated), abs=3.3 / np.sqrt(17))


def test_the_interval_holds_at_independence():
    found = estimates(replace(TRUTH, copula=gd.Gaussian(0)), 600, 12)
    assert sum(covers(one, 0) for one in found) >= stats.binom.ppf(0.001, 12, 0.95)
    assert min(one.theta for one in found) == 0


def test_a_large_graph_is_estimated_from_small_stand_ins():
    graph = replace(TRUTH, copula=gd.Gaussian(-0.8)).sample(200_000, rng=1)
    found = gd.estimate(graph, TRUTH, samples=48, confidence=0.999, rng=1)
    assert covers(found, 0.8)
    assert np.ptp(found.theta_interval) < 0.1
    assert found.model.mean_degree(graph.n) == pytest.approx(graph.degrees.mean())
    assert found.identifiable


@pytest.mark.parametrize(
    "copula", [gd.Frank(5), gd.Clayton(1), gd.Gumbel(1.3), gd.FGM(1)], ids=repr
)
def test_heavy_tails_need_no_limits(copula):
    model = gd.CoLaS(rho=4, lam=2, weights=gd.Pareto(2.8), copula=copula)
    found = gd.estimate(model.sample(2000, rng=1), model, samples=48, confidence=0.999, rng=1)
    assert covers(found, copula.theta)


def test_a_graph_from_another_model_is_rejected():
    graph = gd.Geometric(mean_degree=6, dimension=2).sample(2000, rng=1)
    found = gd.estimate(graph, TRUTH, samples=48, rng=1)
    assert found.p_value < 1e-6
    assert "The model is rejected" in str(found)


def test_a_saturated_lam_is_named_and_the_model_keeps_the_transitivity():
    truth = gd.CoLaS(rho=1, lam=1000, weights=gd.LogNormal(0, 0.8), copula=gd.Frank(2))
    found = gd.estimate(truth.sample(2000, rng=2), samples=48, rng=1)
    assert found.lam_interval[1] == np.inf
    assert "lam is at its upper bound" in found.bounds[0]
    observed, mean, deviation, *_ = found.checks["transitivity"]
    assert abs(mean - observed) < 3 * deviation


def test_the_p_value_is_that_of_the_model_returned(monkeypatch):
    graph, stepped = TRUTH.sample(600, rng=1), Family.stepped
    assert gd.estimate(graph, TRUTH, samples=48, rng=1).p_value > 0.05
    monkeypatch.setattr(Family, "stepped", lambda *given: replace(stepped(*given), lam=7))
    assert gd.estimate(graph, TRUTH, samples=48, rng=1).p_value < 0.001


def test_equal_weights_leave_theta_unidentifiable():
    model = gd.CoLaS(rho=4, lam=2, copula=gd.Frank(5))
    found = gd.estimate(model.sample(500, rng=1), model, samples=48, rng=1)
    assert not found.identifiable
    assert "same statistics" in found.notes[-1]


@pytest.mark.parametrize(
    "model",
    [
        gd.CoLaS(
            regime="fixed_range", rho=10, lam=4, weights=gd.LogNormal(0, 0.75), copula=gd.Frank(3)
        ),
        gd.CoLaS(regime="heavy_tail", rho=4, lam=2, weights=gd.Pareto(2.5), copula=gd.Frank(5)),
    ],
    ids=["fixed_range", "heavy_tail"],
)
def test_a_bare_network_gives_back_its_form(model):
    found = gd.estimate(model.sample(4000, rng=3), samples=48, confidence=0.999, rng=1)
    assert (found.model.regime, found.model.dimension) == (model.regime, 2)
    assert type(found.model.weights.law) is type(model.weights)
    assert found.model.rho == pytest.approx(model.rho, rel=0.2)
    assert covers(found, model.copula.theta)


def test_a_bare_network_without_triangles_still_gets_its_mean_degree():
    tree = gd.Graph(200, [(node, (node - 1) // 3) for node in range(1, 200)])
    found = gd.estimate(tree, samples=48, rng=1)
    assert found.model.mean_degree(200) == pytest.approx(1.99)
    assert found.p_value < 0.01


def test_one_seed_gives_one_estimate_on_any_threads():
    graph = TRUTH.sample(300, rng=1)
    one, three = (gd.estimate(graph, TRUTH, samples=48, rng=5, threads=count) for count in (1, 3))
    assert one == three


def test_what_cannot_be_estimated_is_refused():
    graph, ring = TRUTH.sample(300, rng=1), [(i, (i + 1) % 50) for i in range(50)]
    for arguments, options, message in [
        ((graph, replace(TRUTH, copula=gd.Independence())), {}, "has no theta"),
        ((graph, replace(TRUTH, rho=1)), {}, "mean degree at n = 300 must be below 1.99"),
        ((graph, "colas"), {}, "like must be a CoLaS model"),
        ((graph, TRUTH), {"samples": 5}, "at least 48, not 5"),
        ((graph, TRUTH), {"confidence": 95}, "below 1, not 95"),
        ((gd.Graph(50, ring),), {}, "assortativity are defined"),
        ((gd.Graph(4, ring[:3]),), {}, "at least 30, not 4"),
    ]:
        with pytest.raises(ValueError, match=message):
            gd.estimate(*arguments, **options)
