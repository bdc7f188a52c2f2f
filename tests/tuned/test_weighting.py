import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from typer import BadParameter

import graphdial as gd
from graphdial.cli.parameters import edge_weights
from graphdial.fitting.weights import dialled_weights, fit_weights
from graphdial.measures.weighted import overlaps
from graphdial.models.tuned.fitted_weights import Surroundings

N = 2000
SEGMENTS = np.arange(N) % 3


def skeleton(seed):
    """Nodes on a ring, joined to some that are near and, the busier ones, to a few that are far."""
    rng = np.random.default_rng(seed)
    sources = rng.choice(N, 12_000, p=(odds := rng.lognormal(0, 0.7, N)) / odds.sum())
    steps = np.where(
        rng.random(12_000) < 0.8, rng.geometric(0.2, 12_000), rng.integers(N, size=12_000)
    )
    return gd.Graph(N, np.column_stack([sources, (sources + steps) % N]))


@pytest.fixture(scope="module")
def contacts():
    """Minutes of contact: longer between sociable people, within segments, and among friends."""
    graph, rng = skeleton(1), np.random.default_rng(1)
    logs = rng.normal(0, 0.5, N)[graph.edges].sum(1) + rng.normal(0, 0.6, graph.m)
    logs += np.equal(*SEGMENTS[graph.edges].T) + 2 * overlaps(graph, 1)
    return graph.replace(weights=5 * np.ceil(np.exp(logs)).astype(int))


def drawn(weighting, graph, segments=None):
    return graph.replace(weights=weighting.draw(graph, graph.degrees, segments, None, 1))


def twin_of(real, graph):
    """Weigh a graph in which, as in a real twin, a node has fallen short of its degree."""
    weighting, degrees = (
        fit_weights(real, SEGMENTS, 0 * SEGMENTS),
        graph.degrees + (np.arange(N) == 0),
    )
    return graph.replace(weights=weighting.draw(graph, degrees, SEGMENTS, None, 1))


def test_a_twin_keeps_the_weights_and_what_they_follow(contacts):
    twin = twin_of(contacts, skeleton(2))

    def figures(graph):
        traits = Surroundings(graph, graph.degrees, None, None).traits(graph.weights)
        within = graph.weights[np.equal(*SEGMENTS[graph.edges].T)].sum() / graph.weights.sum()
        return [gd.weight_overlap(graph), traits.hubs, traits.closure, within]

    assert twin.weights.dtype == np.int64
    assert not (twin.weights % 5).any()
    assert stats.ks_2samp(twin.weights, contacts.weights).statistic < 0.005
    assert stats.ks_2samp(gd.strengths(twin), gd.strengths(contacts)).statistic < 0.02
    assert figures(twin) == pytest.approx(figures(contacts), abs=0.03)


def test_signs_and_mutual_arcs_are_kept(contacts):
    both = gd.Graph(N, np.r_[contacts.edges, contacts.edges[:, ::-1]], directed=True)
    shared = np.log(np.tile(contacts.weights, 2)) - 2
    noise = np.random.default_rng(0).normal(0, 0.5, 2 * contacts.m)
    real = gd.Graph(N, np.r_[contacts.edges, contacts.edges[:, ::-1]], True, shared + noise)

    def figures(graph):
        back = gd.Graph(N, graph.arcs[:, ::-1], True, graph.weights).weights
        return [(graph.weights < 0).mean(), stats.spearmanr(graph.weights, back)[0]]

    assert figures(twin_of(real, both)) == pytest.approx(figures(real), abs=0.04)


def test_no_one_weight_is_in_the_model(contacts):
    weights = np.random.default_rng(0).pareto(1, contacts.m)
    model = fit_weights(contacts.replace(weights=weights), SEGMENTS, np.arange(N))
    assert not np.isin(model.quantiles.means, weights).any()
    assert min(model.quantiles.counts.min(), model.tree.sizes.min()) >= 7
    assert model.log_strengths.counts.min() >= 5
    assert not len(model.communities)


@pytest.mark.parametrize("overlap", [-0.5, 0.1, 0.6])
@pytest.mark.parametrize("law", [gd.LogNormal(1, 2), [-1, 1, 1, 2, 9]])
def test_the_dial_meets_the_overlap_with_the_law_asked(law, overlap):
    graph = drawn(dialled_weights(law, overlap), skeleton(1))
    assert gd.weight_overlap(graph) == pytest.approx(overlap, abs=0.002)
    if isinstance(law, list):
        values, counts = np.unique(graph.weights, return_counts=True)
        assert (values.dtype, values.tolist()) == (np.int64, [-1, 1, 2, 9])
        assert stats.chisquare(counts, graph.m * np.array([0.2, 0.4, 0.2, 0.2])).pvalue > 0.001
    else:
        assert stats.kstest(np.log(graph.weights), stats.norm(1, 2).cdf).pvalue > 0.001


def test_unlike_pieces_add_up_once_settled():
    graph = skeleton(2)
    # The far edges are in hardly any triangle.
    is_near = np.ptp(graph.edges, axis=1) < 60
    pieces = [graph.with_pairs(graph.edges[rows]) for rows in (is_near, ~is_near)]
    rule = dialled_weights(gd.Uniform(), 0.5).settled((each, graph.degrees, 1) for each in pieces)
    weights = np.empty(graph.m)
    weights[is_near], weights[~is_near] = (
        rule.draw(each, graph.degrees, None, None, 1, number) for number, each in enumerate(pieces)
    )
    # Three standard errors of a correlation on 10,000 edges.
    assert gd.weight_overlap(graph.replace(weights=weights)) == pytest.approx(0.5, abs=0.025)
    assert stats.kstest(weights, "uniform").pvalue > 0.001


def test_the_command_takes_a_law_or_a_file(tmp_path):
    (path := tmp_path / "minutes.txt").write_text("5\n20\n")
    assert edge_weights(str(path)).tolist() == [5, 20]
    assert edge_weights("lognormal:mu=1,sigma=2") == gd.LogNormal(1, 2)
    with pytest.raises(BadParameter, match="write pareto:alpha="):
        edge_weights("pareto")


def test_an_overlap_out_of_reach_is_refused_with_the_reason():
    path = gd.Graph(100, [(node, node + 1) for node in range(99)])
    with pytest.raises(ValueError, match=r"100.0% of the edges are in no triangle; from 0 to 0"):
        drawn(dialled_weights(gd.Uniform(), 0.3), path)
    with pytest.raises(ValueError, match="all of the weights are equal"):
        drawn(dialled_weights([4], 0.3), skeleton(1))


@given(
    st.integers(2, 30),
    st.integers(0, 200),
    st.booleans(),
    st.lists(st.floats(-1e9, 1e9), min_size=1),
)
def test_any_small_graph_has_weights_within_its_own(n, m, directed, values):
    rng = np.random.default_rng(n)
    real = gd.Graph(n, rng.integers(n, size=(m, 2)), directed, (values * m)[:m])
    graph = gd.Graph(2 * n, rng.integers(2 * n, size=(m // 2, 2)), directed)
    weighting = fit_weights(real, np.arange(n) % 2, np.arange(n) % 3)
    weights, span = drawn(weighting, graph).weights, np.r_[real.weights, 1]
    assert weights.dtype == weighting.weight_type
    assert ((weights >= span.min() - 1e-5) & (weights <= span.max() + 1e-5)).all()
