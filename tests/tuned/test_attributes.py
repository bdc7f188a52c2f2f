import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

import graphdial as gd
from graphdial.fitting.attributes import fit_attributes, segments_of
from graphdial.models.tuned.columns import Category
from graphdial.models.tuned.features import Words
from graphdial.models.tuned.part import Part
from graphdial.models.tuned.quantiles import Quantiles
from graphdial.models.tuned.tree import Tree

N = 1500


@pytest.fixture(scope="module")
def people():
    """People who know others of their town and of about their age."""
    rng = np.random.default_rng(1)
    town, age = rng.choice(6, N, p=[0.3, 0.3, 0.2, 0.1, 0.05, 0.05]), rng.integers(5, 80, N)
    pairs = rng.integers(N, size=(150_000, 2))
    odds = np.where(np.equal(*town[pairs].T), 0.9, 0.05) * np.exp(-np.ptp(age[pairs], axis=1) / 9)
    graph = gd.Graph(N, pairs[rng.random(len(pairs)) < odds])
    income = np.exp(age / 40 + graph.degrees / 10 + rng.normal(0, 0.4, N)).round(2)
    rates = np.where(np.arange(300) % 6 == town[:, None], 0.15, 0.03)
    attributes = {
        "id": rng.permutation(N) + 100,
        "name": [f"person {node}" for node in range(N)],
        "town": np.array(list("abcdef"))[town],
        "coast": town % 2 == 0,
        "age": age,
        "income": np.where(age < 18, np.nan, income),
        "team": rng.choice(np.array(["red", "blue", None]), N),
        "born": np.datetime64("2020-01-01") - (age * 365 + rng.integers(365, size=N)),
        "words": sparse.csr_array(rng.random(rates.shape) < rates).astype(np.float32),
        "vectors": rng.normal(np.eye(6, 20)[town] * 2) + rng.normal(size=(N, 1)),
    }
    return graph.replace(attributes=attributes)


def fitted(graph, scale=1):
    """Return the model, and attributes drawn for copies of the graph's own edges."""
    segments, communities = segments_of(graph), gd.communities(graph)
    model = fit_attributes(graph, segments, communities)
    edges = np.concatenate([graph.edges + copy * graph.n for copy in range(scale)])
    twin = gd.Graph(scale * graph.n, edges)
    drawn = model.draw(np.tile(segments, scale), twin.degrees, np.tile(communities, scale), 1, twin)
    return model, twin.replace(attributes=drawn)


@pytest.fixture(scope="module")
def model_and_twin(people):
    return fitted(people, 2)


def parts(value):
    if isinstance(value, Part):
        yield value
        value = tuple(vars(value).values())
    for each in value if isinstance(value, tuple) else ():
        yield from parts(each)


def test_a_lone_category_is_the_segments(people):
    towns = people.attributes["town"]
    segments = segments_of(people.replace(attributes={"town": towns}))
    assert len(set(zip(segments, towns, strict=True))) == len(set(segments)) == 6


def test_segments_cross_the_columns_that_explain_the_edges(people):
    segments, columns = segments_of(people), people.attributes
    sizes = np.bincount(segments)
    assert len(sizes) <= 48
    assert sizes.min() >= 5

    def unexplained(column):
        return (column - (np.bincount(segments, column) / sizes)[segments]).var() / column.var()

    assert unexplained(columns["age"]) < 0.2
    assert unexplained(columns["town"] == "a") < 0.1
    assert unexplained(columns["team"] == "red") > 0.9


def test_segments_keep_to_one_side():
    sides = np.arange(40) % 2
    graph = gd.Graph(40, np.arange(40).reshape(-1, 2), sides=sides, attributes={"kind": ["a"] * 40})
    assert segments_of(graph).tolist() == sides.tolist()


def test_columns_that_identify_nodes_are_left_out(people, model_and_twin):
    model, twin = model_and_twin
    assert model.left_out == ("id", "name")
    for name, column in twin.attributes.items():
        real = people.attributes[name]
        assert (type(column), column.dtype) == (type(real), real.dtype)
        assert column.shape[1:] == real.shape[1:]


def test_shares_and_laws_are_dealt(people, model_and_twin):
    real, drawn = people.attributes, model_and_twin[1].attributes
    for name, value in ("town", "f"), ("team", "red"), ("team", None), ("coast", True):
        assert (drawn[name] == value).mean() == pytest.approx(
            (real[name] == value).mean(), abs=1e-3
        )
    for name in "age", "income":
        assert stats.ks_2samp(real[name], drawn[name], nan_policy="omit").statistic < 0.01
    assert np.array_equal(drawn["income"], drawn["income"].round(2), equal_nan=True)


def test_relations_are_kept(people, model_and_twin):
    def relations(graph):
        columns = graph.attributes
        age, income = columns["age"], columns["income"]
        return [
            gd.homophily(graph, "town"),
            gd.homophily(graph, "team"),
            stats.spearmanr(age[graph.edges[:, 0]], age[graph.edges[:, 1]])[0],
            stats.spearmanr(age, income, nan_policy="omit")[0],
            stats.spearmanr(age, columns["born"].astype(int))[0],
            stats.spearmanr(graph.degrees, income, nan_policy="omit")[0],
            np.isnan(income[age < 17]).mean(),
            columns["coast"][columns["town"] == "a"].mean(),
            np.corrcoef(columns["vectors"][:, -2:].T)[0, 1],
        ]

    assert relations(model_and_twin[1]) == pytest.approx(relations(people), abs=0.05)


@pytest.mark.parametrize("name", ["words", "vectors"])
def test_a_learner_does_as_well_on_new_rows(people, model_and_twin, name):
    def table(graph):
        rows = sparse.csr_array(graph.attributes[name]).toarray()[:N]
        return rows, np.unique(graph.attributes["town"][:N], return_inverse=True)[1]

    def accuracy(trained, tested):
        x, y = (each[::2] for each in trained)
        weights = np.linalg.solve(x.T @ x + 20 * np.eye(x.shape[1]), x.T @ np.eye(6)[y])
        return ((tested[0] @ weights).argmax(1) == tested[1])[1::2].mean()

    real, twin = table(people), table(model_and_twin[1])
    assert accuracy(twin, twin) == pytest.approx(accuracy(real, real), abs=0.07)
    assert accuracy(twin, real) > accuracy(real, real) - 0.07
    assert not {row.tobytes() for row in real[0]} & {row.tobytes() for row in twin[0]}


def test_neighbours_are_alike_beyond_their_segments():
    nodes = np.arange(600)
    graph = gd.Graph(600, nodes.reshape(-1, 2), attributes={"hobby": nodes // 2 % 3})
    none = np.zeros(600, int)
    drawn = fit_attributes(graph, none, none).draw(none, graph.degrees, none, 1, graph)
    assert gd.homophily(graph, drawn["hobby"]) > 0.8


def test_no_entry_describes_fewer_than_five_nodes(model_and_twin):
    counts = []
    for part in parts(model_and_twin[0]):
        if isinstance(part, Quantiles | Category):
            counts += [*part.counts]
        if isinstance(part, Tree):
            counts += [*part.sizes]
        if isinstance(part, Category | Words):
            counts += [*part.entries[:, 2]]
        if isinstance(part, Words):
            counts += filter(None, part.unlisted)
        if isinstance(part, Category):
            listed = np.bincount(part.entries[:, 0], part.entries[:, 2], len(part.tree))
            counts += filter(None, part.tree.sizes - listed)
    assert min(counts) == 5


def test_rare_values_stay_out_of_the_model(people):
    towns, pay = people.attributes["town"].copy(), np.arange(N) / 7
    towns[:4], pay[0] = "secret", 987654.5
    cities = [f"city {node}" if node % 4 == 0 else "big" for node in range(N)]
    model, twin = fitted(people.replace(attributes={"town": towns, "city": cities, "pay": pay}))
    assert model.pooled == ("town", "city")
    assert set(twin.attributes["town"]) == set("abcdef")
    assert (twin.attributes["city"] == "other").sum() == N // 4
    assert model.attributes[2].law.quantiles.means.max() < pay[0] / 4


def test_rows_of_unit_length_keep_it(people):
    words = people.attributes["words"]
    twin = fitted(people.replace(attributes={"x": words / words.sum(axis=1)[:, None]}))[1]
    assert twin.attributes["x"].sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_parts_are_checked(model_and_twin):
    town = model_and_twin[0].attributes[0]
    assert dataclasses.replace(town.law) == town.law
    with pytest.raises(ValueError, match="own leaves and values"):
        dataclasses.replace(town.law, entries=[[0, 99, 5]])
    with pytest.raises(ValueError, match="dtype must name"):
        dataclasses.replace(town, dtype="V999999999")
    with pytest.raises(ValueError, match="earlier split"):
        Tree(parents=[1], predictors=[0], spans=[[0, 1, 1]], sizes=[5, 5])


VALUES = [
    st.sampled_from(["a", "b", None]),
    st.integers(-3, 3),
    st.booleans(),
    st.floats(width=32),
    st.lists(st.sampled_from([0, 0, 0, 0, 0, 1, 2.5]), min_size=3, max_size=3),
    st.lists(st.sampled_from([-1.5, 0, 7, np.nan]), min_size=2, max_size=2),
]


@settings(max_examples=25)
@given(st.data(), st.integers(1, 40), st.integers(0, 60))
def test_any_small_table_has_a_twin_of_any_size(data, n, size):
    columns = {str(i): (data.draw(st.lists(v, min_size=1)) * n)[:n] for i, v in enumerate(VALUES)}
    graph = gd.Graph(n, np.random.default_rng(n).integers(n, size=(n, 2)), attributes=columns)
    segments = segments_of(graph)
    model, nodes = fit_attributes(graph, segments, segments), np.arange(size) % n
    twin = gd.Graph(size, [(node, node // 2) for node in range(size)])
    drawn = model.draw(segments[nodes], twin.degrees, segments[nodes], 1, twin)
    assert {*drawn, *model.left_out} == set(columns)
    assert all(len(column) == size for column in drawn.values())


def test_a_column_of_very_many_values_stays_within_the_one_that_holds_it():
    streets = np.arange(6000) // 10
    columns = {"street": streets.astype(str), "town": (streets // 60).astype(str)}
    drawn = fitted(gd.Graph(6000, [(0, 1)], attributes=columns))[1].attributes
    assert np.array_equal(drawn["street"].astype(int) // 60, drawn["town"].astype(int))
