import numpy as np
import pytest

import graphdial as gd


@pytest.fixture(scope="module")
def graph():
    return gd.dial(n=5000, mean_degree=10, exponent=3, clustering=0.3).sample(rng=1)


@pytest.mark.parametrize("homophily", [0.05, 0.2, 0.4, 0.58])
def test_labels_have_the_homophily_asked(graph, homophily):
    label = gd.node_labels(graph, classes=5, homophily=homophily, rng=1)["label"]
    assert np.equal(*label[graph.edges].T).mean() == pytest.approx(homophily, abs=0.005)
    assert np.bincount(label) == pytest.approx(1000, rel=0.02)


@pytest.mark.parametrize("homophily", [0.52, 0.8])
def test_classes_have_the_sizes_asked(graph, homophily):
    label = gd.node_labels(graph, class_sizes=[7, 2, 1], homophily=homophily, rng=1)["label"]
    assert gd.homophily(graph, label) == pytest.approx(homophily, abs=0.005)
    assert np.bincount(label) == pytest.approx([3500, 1000, 500], rel=0.02)
    with pytest.raises(ValueError, match="class_sizes must number 2, not 3"):
        gd.node_labels(graph, classes=2, class_sizes=[7, 2, 1])


@pytest.mark.parametrize("homophily", [0.2, 0.66])
def test_labels_depend_on_the_edges_and_the_seed_alone(graph, homophily):
    shuffled = np.random.default_rng(0).permutation(graph.edges)[:, ::-1]
    first, same, other = (
        gd.node_labels(each, classes=3, homophily=homophily, rng=seed)["label"]
        for each, seed in ((graph, 1), (gd.Graph.from_simple(graph.n, shuffled), 1), (graph, 2))
    )
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


def test_the_default_homophily_is_never_refused(graph):
    two, many = (gd.node_labels(graph, classes=k, rng=1)["label"] for k in (2, 20))
    assert gd.homophily(graph, two) == pytest.approx(0.7, abs=0.005)
    assert 0.4 < gd.homophily(graph, many) < 0.69


def test_features_separate_the_classes_as_asked(graph):
    found = gd.node_labels(graph, classes=2, features=400, separation=3, rng=1)
    one, other = (found["features"][found["label"] == label] for label in range(2))
    # The centres are drawn, so their distance varies by 1 / √(2 · features) of itself.
    assert np.linalg.norm(one.mean(axis=0) - other.mean(axis=0)) == pytest.approx(
        3, rel=4 / 800**0.5
    )


def test_a_homophily_out_of_reach_is_refused(graph):
    with pytest.raises(ValueError, match=r"nearest found is 0\.\d"):
        gd.node_labels(graph, classes=2, homophily=0, rng=1)
