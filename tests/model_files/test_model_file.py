"""Saving and loading models. The files in version-1/ must load for good: never regenerate them."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import graphdial as gd
from graphdial.models import encoding, file

VERSION_1 = Path(__file__).parent / "version-1"
MODELS = {
    "chung-lu": gd.ChungLu(degrees=[2.5, 1, 1, 0.25]),
    "colas": gd.CoLaS(
        regime="fixed_range",
        rho=4,
        lam=2,
        kernel="triangular",
        weights=gd.Pareto(alpha=8).truncated(high=3),
        copula=gd.Frank(theta=5),
    ),
    "configuration": gd.Configuration(degrees=[3, 2, 2, 2, 1], swaps_per_edge=20),
    "dense-hscm": gd.DenseHSCM(alpha=2, density=0.25),
    "geometric": gd.Geometric(mean_degree=6, dimension=3),
    "girg": gd.GIRG(mean_degree=6, exponent=2.5, temperature=0.5),
    "gnm": gd.Gnm(m=70),
    "gnp": gd.Gnp(p=0.1),
    "growing-hscm": gd.GrowingHSCM(nu=6, arrivals="simple"),
    "hscm": gd.HSCM(mean_degree=6, exponent=2.1, n=50),
    "hyperbolic": gd.Hyperbolic(mean_degree=6, exponent=2.5),
    "hypersoft-configuration": gd.HypersoftConfiguration(weights=stats.gamma(2, scale=3)),
    "soft-configuration": gd.SoftConfiguration(degrees=[4, 4, 2, 2, 2, 2]),
    "w-random": gd.WRandom(graphon=[[0.5, 0.1], [0.1, 0.3]]),
}
JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "Pareto", "int8"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.fixed_dictionaries({"name": inner, "parameters": inner})
        | st.fixed_dictionaries({"dtype": inner, "shape": inner, "values": inner})
    ),
    max_leaves=6,
)


def document(**changes):
    return json.dumps(json.loads((VERSION_1 / "hscm.json").read_text()) | changes)


@pytest.mark.parametrize("name", MODELS)
def test_version_1_files_load(name):
    assert gd.load(VERSION_1 / f"{name}.json") == MODELS[name]
    assert file.find_class(name) is type(MODELS[name])


@pytest.mark.parametrize("name", ["dialled", "twin", "twin-with-distance"])
def test_tuned_models_of_version_1_meet_the_figures_that_they_store(name):
    stored = json.loads((VERSION_1 / f"{name}.json").read_text())["parameters"]
    graph = gd.load(VERSION_1 / f"{name}.json").sample(rng=1)
    assert graph.n == stored["n"]
    if stored["degrees"]:
        degrees = np.repeat(stored["degrees"]["values"], stored["counts"]["values"])
        assert gd.degree_ks(graph, degrees) <= 1.5 / graph.n + 0.005
    for figure in "transitivity", "clustering", "assortativity", "giant_share", "mean_distance":
        if (value := stored.get(figure)) is not None:
            assert getattr(gd, figure)(graph) == pytest.approx(value, abs=0.02, rel=0.12)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("extension", [".json", ".json.gz"])
def test_a_saved_model_comes_back_equal(name, extension, tmp_path):
    MODELS[name].save(path := tmp_path / f"model{extension}")
    assert gd.load(path) == MODELS[name]


def test_a_loaded_model_draws_the_same_graph(tmp_path):
    model = gd.ChungLu(degrees=np.random.default_rng(1).exponential(5, 500))
    model.save(tmp_path / "model.json")
    loaded = gd.load(tmp_path / "model.json")
    assert np.array_equal(loaded.sample(rng=1).edges, model.sample(rng=1).edges)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not JSON"),
        ("0 1\n1 2", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1, 2]", "not a model file"),
        (document(version=3), "version 3.*upgrade"),
        (document(version="1"), "version must be"),
        (document(name="read"), "one of .*HSCM.* not 'read'"),
        (document(name="Pareto"), "not 'Pareto'"),
        (document(name="Model"), "not 'Model'"),
        (document(parameters=None), "must map names to values"),
        (document(parameters={"alpha": 0.5, "nu": 1}), "alpha must be .* not 0.5"),
        (document(parameters={"alfa": 2}), "no parameter 'alfa'; it has .*alpha"),
        (document(parameters={"alpha": {"name": "Graph"}}), "not 'Graph'"),
        (document(name="GrowingHSCM", parameters={}), "missing .*'nu'"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_files_are_refused_with_the_cause(text, message, tmp_path):
    (path := tmp_path / "broken.json").write_text(text)
    with pytest.raises(ValueError, match=f"broken.json.*{message}"):
        gd.load(path)


@given(st.sampled_from(list(MODELS)), st.data())
def test_any_wrong_value_is_a_value_error(name, data):
    parameters = json.loads((VERSION_1 / f"{name}.json").read_text())["parameters"]
    parameters[data.draw(st.sampled_from(list(parameters)))] = data.draw(JSON_VALUES)
    try:
        model = file.from_parameters(name, parameters)
    except ValueError:
        return
    assert type(model) is type(MODELS[name])


def test_the_size_limit_holds_both_ways(tmp_path, monkeypatch):
    model, path = gd.ChungLu(degrees=[1] * 1000), tmp_path / "model.json.gz"
    model.save(path)
    for module in encoding, file:
        monkeypatch.setattr(module, "MOST_BYTES", 1000)
    with pytest.raises(ValueError, match="above the 1,000 bytes"):
        gd.load(path)
    with pytest.raises(ValueError, match="at most 1,000 bytes"):
        model.save(path)


def test_what_cannot_be_loaded_is_not_saved(tmp_path):
    @dataclass(frozen=True, kw_only=True)
    class Custom(gd.Gnp):
        pass

    (path := tmp_path / "model.json").write_text("old")
    for model in (gd.WRandom(graphon=np.minimum), Custom(p=1)):
        with pytest.raises(ValueError, match="pickle this model instead"):
            model.save(path)
        assert json.dumps(encoding.summary(model))
    assert path.read_text() == "old"


def test_arrays_keep_their_type_shape_and_special_values():
    for array in (np.array([[math.inf, 0.1], [math.nan, -1]]), np.empty((0, 3), np.int16)):
        restored = file._decode(json.loads(json.dumps(encoding._encode(array), allow_nan=False)))
        np.testing.assert_array_equal(restored, array, strict=True)


def test_names_ignore_case_and_hyphens():
    weights = {"name": "log-normal", "parameters": {"SIGMA": 2}}
    model = file.from_parameters("Hypersoft-configuration", {"mean-degree": 5, "weights": weights})
    assert model == gd.HypersoftConfiguration(weights=gd.LogNormal(sigma=2), mean_degree=5)


def test_a_summary_is_short():
    summary = encoding.summary(gd.ChungLu(degrees=np.ones(1000)))
    assert (summary["name"], summary["parameters"]["degrees"]) == ("ChungLu", "<1000 values>")
