import json
from pathlib import Path

import numpy as np
import pytest

import graphdial as gd

REQUEST = "--nodes", 3000, "--mean-degree", 8, "--exponent", 3, "--clustering", 0.3


@pytest.fixture
def network(command):
    gd.write(gd.GIRG(mean_degree=8, exponent=3).sample(n=1500, rng=1), "network.txt")
    return "network.txt"


@pytest.mark.parametrize("name", ["graph.txt", "graph.parquet"])
def test_generate_reports_the_graph_that_it_wrote(command, name):
    result = json.loads(command("generate", *REQUEST, "-o", name, "--json").stdout)
    graph = gd.read(name)
    assert (graph.n, graph.provenance["seed"]) == (3000, result["seed"])
    assert result["clustering"] == pytest.approx(gd.clustering(graph))
    assert result["asked"]["clustering"] == 0.3


def test_one_seed_gives_one_file_on_any_threads(command):
    for threads in 1, 2, 7:
        command("generate", *REQUEST, "--seed", 3, "--threads", threads, "-o", f"{threads}.txt")
    assert len({Path(f"{threads}.txt").read_bytes() for threads in (1, 2, 7)}) == 1


def test_degrees_from_a_file_and_node_data(command):
    Path("degrees.txt").write_text("4\n6\n" * 500)
    task = "--communities", 4, "--node-data", "nodes.npz", "--classes", 3, "--features", 2
    result = command("generate", "--degrees", "degrees.txt", *task, "--seed", 1, "-o", "graph.txt")
    assert "measured" in result.stdout
    graph, nodes = gd.read("graph.txt"), np.load("nodes.npz")
    assert gd.degree_ks(graph, [4, 6]) < 0.02
    assert {"weight", "position", "community", "label", "features"} <= set(nodes)
    assert np.equal(*nodes["label"][graph.edges].T).mean() == pytest.approx(0.7, abs=0.005)


def test_twin_shows_the_network_beside_the_twin(command, network):
    arguments = "--scale", 2, "--seed", 1, "--html", "page.html", "--json"
    result = json.loads(command("twin", network, "-o", "twin.txt", *arguments).stdout)
    assert gd.read("twin.txt").n == 3000
    assert result["observed"]["transitivity"] == pytest.approx(gd.transitivity(gd.read(network)))
    assert result["transitivity"] == pytest.approx(result["observed"]["transitivity"], abs=0.01)
    assert "<table" in Path("page.html").read_text()


@pytest.mark.parametrize("kind", ["tuned", "colas", "hscm", "soft-configuration"])
def test_fit_then_sample(command, network, kind):
    assert command("fit", network, "--model", kind, "--seed", 1, "-o", "model.json").returncode == 0
    result = command(
        "sample", "model.json", "--nodes", 1500, "--seed", 1, "-o", "out.txt", "--json"
    )
    assert json.loads(result.stdout)["mean_degree"] == pytest.approx(8, rel=0.25)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["generate", *REQUEST, "--sed", 3], 2, "--sed"),
        (["generate", "--nodes", 10], 2, "--mean-degree"),
        (["generate", *REQUEST, "--homophily", 0.5], 2, "--classes"),
        (["generate", *REQUEST, "--assortativity", -0.9], 1, "--rank-assortativity"),
        (
            ["generate", *REQUEST, "--node-data", "n.csv", "--classes", 2, "--homophily", 0],
            1,
            "reach",
        ),
        (["twin", "missing.txt"], 1, "missing.txt"),
        (["twin", "old.txt"], 2, "twice"),
        (["twin", "missing.txt", "--scale", 0], 2, "above 0"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_old_file(command, arguments, status, message):
    Path("old.txt").write_text("0 1\n")
    result = command(*arguments, "-o", "old.txt")
    assert result.returncode == status
    assert message in result.stderr
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("old.txt", "0 1\n")]


def test_twin_says_in_words_which_figure_it_missed(command):
    gd.write(gd.GIRG(mean_degree=12, exponent=2.5).sample(n=1500, rng=1), "network.txt")
    result = json.loads(
        command("twin", "network.txt", "--nodes", 14, "-o", "t.txt", "--json").stdout
    )
    assert any(note.startswith("Missed: the twin's transitivity") for note in result["notes"])
    assert {"modularity", "triangles", "rank_assortativity"} <= result["observed"].keys()


def test_layers_of_a_population_keep_its_ids(command):
    rows = (f"p{row},{row // 3},{'young' if row % 2 else 'old'}\n" for row in range(600))
    Path("people.csv").write_text("id,household,age\n" + "".join(rows))
    Path("contacts.csv").write_text(",young,old\nyoung,6,2\nold,2,3\n")
    people = "generate", "--attributes", "people.csv", "--seed", 1
    command(*people, "--within", "household", "--cliques", "-o", "home.csv")
    command(*people, "--mixing-matrix", "age=contacts.csv", "-o", "out.csv")
    home, out = gd.read("home.csv"), gd.read("out.csv")
    assert (home.m, out.m) == (600, (300 * 8 + 300 * 5) // 2)
    assert sorted(gd.union(home=home, out=out).labels) == sorted(f"p{row}" for row in range(600))
