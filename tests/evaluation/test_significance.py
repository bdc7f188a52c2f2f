import json
import math
import weakref
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import graphdial as gd
from graphdial.evaluation.nulls.ranks import standing


@pytest.fixture(scope="module")
def clustered():
    return gd.GIRG(mean_degree=8, exponent=3).sample(n=600, rng=1)


@pytest.mark.filterwarnings("error")
def test_a_statistic_that_cannot_vary_has_no_z():
    star = gd.Graph(4, [(0, 1), (0, 2), (0, 3)])
    result = gd.null_test(star, "triangles", null="configuration", samples=20, rng=1)
    assert math.isnan(result.z)
    assert result.p == 1
    assert "does not vary" in str(result)


@pytest.mark.parametrize("null", ["configuration", "soft-configuration", "hscm"])
def test_degrees_alone_do_not_explain_clustering(clustered, null):
    result = gd.null_test(clustered, "clustering", null=null, samples=19, rng=1)
    assert result.z > 10
    assert (result.p, result.fitted) == (2 / 20, False)


def test_a_null_that_was_fitted_to_the_statistic_says_so(clustered):
    result = gd.null_test(clustered, gd.transitivity, null="tuned", samples=3, rng=1)
    assert result.fitted
    assert "fitted to transitivity" in result._repr_html_()


@pytest.mark.parametrize("null", ["configuration", "the true model"])
def test_p_is_uniform_when_the_graph_comes_from_the_null(null):
    degrees = np.repeat([2, 3, 5, 9], [20, 10, 6, 2])
    source = gd.SoftConfiguration(degrees=degrees)
    null = null if null == "configuration" else source
    options = {"null": null, "samples": 9, "alternative": "greater", "threads": 1}
    tests = [
        gd.null_test(source.sample(rng=seed), "assortativity", rng=seed, **options)
        for seed in range(200)
    ]
    ranks = np.bincount([round(10 * test.p) - 1 for test in tests], minlength=10)
    assert stats.chisquare(ranks).pvalue > 0.001


def test_the_summary_is_that_of_the_values():
    model = gd.GIRG(mean_degree=6, exponent=3)
    graph = model.sample(n=200, rng=1)
    both, greater, less = (
        gd.null_test(graph, null=model, samples=39, alternative=alternative, rng=2)
        for alternative in ("two-sided", "greater", "less")
    )
    values = both.values
    assert greater.p == (1 + np.sum(values >= gd.transitivity(graph))) / 40
    assert less.p == pytest.approx(41 / 40 - greater.p)
    assert both.p == min(1, 2 * greater.p, 2 * less.p)
    assert both.z == pytest.approx((both.observed - values.mean()) / values.std(ddof=1))
    assert both.interval == pytest.approx(np.quantile(values, [0.025, 0.975]))


def test_a_vector_is_tested_entry_by_entry_on_any_number_of_threads(clustered):
    def both(graph):
        return graph.m, gd.assortativity(graph)

    options = {"null": gd.Gnp(mean_degree=8), "samples": 30, "rng": 3}
    vector = gd.null_test(clustered, both, threads=1, **options)
    apart = gd.null_tests(clustered, ["edges", "assortativity"], threads=7, **options)
    assert vector.p.tolist() == [test.p for test in apart]
    assert vector.z == pytest.approx([test.z for test in apart])
    assert "both[1]" in str(vector)
    for result in (vector, apart[0]):
        assert len(result.plot(Figure().add_subplot()).get_legend().get_texts()) == 2


@pytest.mark.filterwarnings("error")
def test_entries_have_names_ratios_and_plots(clustered):
    def own(graph):
        return {"<b>$_$": gd.triangles(graph), "fixed": 1}

    motifs, club, mine = gd.null_tests(clustered, [gd.motifs, "rich_club", own], samples=39, rng=1)
    assert dict(zip(motifs.entries, motifs.observed, strict=True)) == gd.motifs(clustered)
    assert motifs.ratio[:-1] == pytest.approx(motifs.observed[:-1] / motifs.mean[:-1])
    assert club.ratio[0] == pytest.approx(1)
    assert club.plot(Figure().add_subplot()).get_xlabel() == "Degree k"
    assert mine.p_corrected.tolist() == [0.05, 1]
    assert "motifs[diamond]" in str(motifs)
    assert "own[&lt;b&gt;$_$]" in mine.to_html()


def test_the_corrected_p_holds_its_level_over_the_entries_and_finds_a_true_effect():
    generator, wrong, right = np.random.default_rng(1), 0, 0
    for _ in range(400):
        rows = generator.normal(size=(40, 20)) * np.arange(1, 21)
        rows[0, 0] += 8
        p = standing(rows[0], rows[1:], "greater")["p_corrected"]
        wrong, right = wrong + (p[1:] <= 0.05).any(), right + (p[0] <= 0.05)
    assert stats.binomtest(wrong, 400, 0.05).pvalue > 0.001
    assert right > 390


def test_samples_are_not_kept(clustered):
    seen = []

    def alive(graph):
        seen.append(weakref.ref(graph))
        return sum(reference() is not None for reference in seen)

    assert gd.null_test(clustered, alive, samples=30, rng=1, threads=2).values.max() <= 4


@pytest.mark.filterwarnings("error")
def test_undefined_values_are_left_out_and_reported(clustered):
    def gappy(graph):
        edges = graph.m if graph is clustered or graph.m % 2 else math.nan
        return edges, math.nan

    model = gd.Gnp(mean_degree=8)
    result = gd.null_test(clustered, gappy, null=model, samples=40, alternative="less", rng=1)
    defined = result.values[:, 0][~np.isnan(result.values[:, 0])]
    assert 0 < len(defined) < 40
    assert result.p[0] == (1 + np.sum(defined <= clustered.m)) / (1 + len(defined))
    assert np.isnan([result.mean[1], result.sd[1], result.z[1], result.p[1]]).all()
    assert "left out" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"statistic": "diameter"}, "'transitivity'.*not 'diameter'"),
        ({"statistic": lambda graph: None}, "must return numbers"),
        ({"statistic": lambda graph: graph.edges[:, 0]}, "one shape"),
        ({"null": "erdos"}, "'hscm'.*not 'erdos'"),
        ({"null": "reciprocal"}, "needs a directed graph"),
        ({"null": "strength"}, "needs a weighted graph"),
        ({"null": "block"}, "--by COLUMN"),
        ({"by": "club"}, "only the block null"),
        ({"statistic": "triads"}, "triads needs a directed graph"),
        ({"samples": 0}, "samples must be"),
        ({"alternative": "bigger"}, "not 'bigger'"),
    ],
)
def test_bad_arguments_name_the_cause(clustered, options, message):
    with pytest.raises(ValueError, match=message):
        gd.null_test(clustered, rng=1, **{"null": gd.Gnp(mean_degree=8), **options})


def test_the_command(command, clustered):
    np.savetxt("graph.txt", clustered.edges, fmt="%d")
    arguments = "test", "graph.txt", "--samples", 19, "--statistic", "triangles"
    run = command(*arguments, "--statistic", "mean-degree", "--json")
    result = json.loads(run.stdout)
    assert result["statistics"]["triangles"]["p"] == 0.1
    assert "fitted to mean_degree" in run.stderr
    assert str(result["seed"]) in run.stderr

    again = json.loads(command(*arguments, "--json", "--seed", result["seed"]).stdout)
    assert again["statistics"]["triangles"] == result["statistics"]["triangles"]

    run = command(*arguments, "--statistic", "motifs", "--json", "--html", "page.html")
    assert json.loads(run.stdout)["statistics"]["motifs"]["entries"][0] == "star"
    assert Path("page.html").read_text(encoding="utf-8").count("<img") == 2

    gd.GIRG(mean_degree=8, exponent=3).save(Path("model.json"))
    assert "GIRG null" in command(*arguments, "--null", "model.json").stderr
    assert command(*arguments, "--null", "erdos").returncode == 2
    assert command(*arguments, "--statistic", "diameter").returncode == 2
