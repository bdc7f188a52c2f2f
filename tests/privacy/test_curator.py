import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import graphdial as gd
from graphdial.fitting.privacy import curator, noise
from graphdial.fitting.privacy.curator import SHARES, Curator

pytest.importorskip("opendp")

QUERIES = [
    *(("triangles", (bound,)) for bound in (1, 2, 3)),
    *(("clustering", (cap,)) for cap in (1, 2, 5)),
    *(("degree_products", bounds) for bounds in ((1, 2), (1, 5), (2, 3), (3, 3), (4, 5))),
]


@pytest.fixture(scope="module")
def neighbours():
    """Every graph on six nodes up to renumbering, each with all the graphs of one more edge."""
    atlas = pytest.importorskip("networkx").graph_atlas_g()
    found = []
    for graph in (each for each in atlas if len(each) == 6):
        edges = list(graph.edges)
        lacking = [
            pair for pair in itertools.combinations(range(6), 2) if not graph.has_edge(*pair)
        ]
        found.append((gd.Graph(6, edges), [gd.Graph(6, [*edges, pair]) for pair in lacking]))
    assert len(found) == 156
    return found


@pytest.fixture
def without_noise(monkeypatch):
    monkeypatch.setattr(curator, "with_noise", lambda values, scale: values)


def ask(graph, query, *bounds, epsilon=1):
    """Ask a query whose own share of the budget is ``epsilon``."""
    return getattr(Curator(graph, epsilon / SHARES[query], threads=1), query)(*bounds)


def book(pages, spine):
    """Two hubs with common neighbours: the spine closes every triangle at once."""
    pairs = [(hub, page) for hub in (0, 1) for page in range(2, pages + 2)]
    return gd.Graph(pages + 2, pairs + [(0, 1)] * spine)


def test_the_shares_add_up_to_the_budget():
    assert sum(SHARES.values()) == 1


def test_a_share_cannot_be_spent_twice():
    keeper = Curator(book(3, True), 1)
    keeper.clustering(2)
    with pytest.raises(KeyError):
        keeper.clustering(2)


@pytest.mark.parametrize(("query", "bounds"), QUERIES)
def test_no_edge_moves_an_answer_by_more_than_its_sensitivity(
    neighbours, without_noise, query, bounds
):
    largest = 0
    for graph, larger in [*neighbours, *((book(k, False), [book(k, True)]) for k in range(5, 12))]:
        value, sensitivity = ask(graph, query, *bounds)
        moves = [abs(ask(other, query, *bounds).value - value) for other in larger]
        largest = max([largest, *moves])
    assert (sensitivity / 5 if bounds != (1,) else 0) <= largest <= sensitivity


@pytest.mark.parametrize("split", range(1, 7))
def test_no_edge_moves_the_degrees_by_more_than_two_wherever_noise_puts_the_split(
    neighbours, monkeypatch, split
):
    def exact_answers(graph):
        asked = []

        def stopping_at_split(values, scale):
            asked.append(values)
            return [99] * (split - 1) + [0] * (len(values) - split + 1)

        monkeypatch.setattr(curator, "with_noise", stopping_at_split)
        assert ask(graph, "degrees").scale == pytest.approx(2)
        return np.array(asked[0][:split] + asked[1])

    moves = set()
    for graph, larger in neighbours:
        answers = exact_answers(graph)
        moves |= {np.abs(exact_answers(other) - answers).sum() for other in larger}
    assert moves == {2}


def test_loose_bounds_give_the_true_figures(without_noise):
    graph = gd.Graph(400, (400 * np.random.default_rng(1).random((2000, 2)) ** 2).astype(int))
    bound, ends = int(graph.degrees.max()), graph.degrees[graph.edges].astype(int)
    assert ask(graph, "triangles", bound).value == gd.triangles(graph)
    assert ask(graph, "clustering", bound).value == pytest.approx(400 * gd.clustering(graph), 1e-5)
    assert ask(graph, "degree_products", 9, bound).value == (ends - 9).prod(axis=1).sum()


def test_the_scale_is_never_below_what_opendp_asks_for():
    from opendp import prelude as dp

    dp.enable_features("contrib")
    space = dp.vector_domain(dp.atom_domain(T="i64")), dp.l1_distance(T="i64")
    for sensitivity, epsilon in itertools.product((2, 7, 4 * 1065**2), (0.001, 0.1, 0.3, 10)):
        scale = noise.scale_for(sensitivity, Fraction(epsilon))
        assert dp.m.make_laplace(*space, scale).map(sensitivity) <= epsilon
    dp.disable_features("contrib")


def proven_loss(answer, without, having, runs=200):
    """Return a lower bound on the privacy loss, which is wrong less than once in 10⁶ audits."""
    threshold = sum(np.median([answer(x) for _ in range(15)]) for x in (without, having)) / 2
    low, high = (sum(answer(x) > threshold for _ in range(runs)) for x in (without, having))
    least = stats.binomtest(int(high), runs).proportion_ci(1 - 1e-6).low
    most = stats.binomtest(int(low), runs).proportion_ci(1 - 1e-6).high
    return math.log(max(least, 1e-9) / most)


AUDITS = {
    "degrees": lambda graph: (x := ask(graph, "degrees")).excesses[0] + len(x.at_least),
    "triangles": lambda graph: ask(graph, "triangles", 9).value,
    "clustering": lambda graph: ask(graph, "clustering", 8).value,
    "degree_products": lambda graph: ask(graph, "degree_products", 9, 2).value,
}


@pytest.mark.parametrize("query", SHARES)
@pytest.mark.parametrize("shrinking", [1, 10])
def test_an_audit_passes_and_fails_once_the_noise_is_ten_times_too_small(
    monkeypatch, query, shrinking
):
    monkeypatch.setattr(curator, "with_noise", lambda x, s: noise.with_noise(x, s / shrinking))
    pair = book(8, False), book(8, True)
    if query == "degree_products":
        pair = gd.Graph(10, []), gd.Graph(10, [(0, 1)])
    assert (proven_loss(AUDITS[query], *pair) > 1) == (shrinking == 10)
