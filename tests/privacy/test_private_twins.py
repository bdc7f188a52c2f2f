import json
from pathlib import Path

import numpy as np
import pytest

import graphdial as gd
from graphdial.fitting.privacy import curator
from graphdial.fitting.privacy.release import released
from graphdial.measures.degrees import degree_ks

pytest.importorskip("opendp")


@pytest.fixture(scope="module")
def network():
    asked = {"mean_degree": 10, "exponent": 3.5, "clustering": 0.3, "assortativity": 0.1}
    return gd.Graph(600, gd.dial(n=600, **asked).sample(rng=1).edges)


@pytest.fixture
def seeded_noise(monkeypatch):
    """Noise of the right law that can be repeated."""
    random = np.random.default_rng(1)

    def with_noise(values, scale):
        gains, losses = random.exponential(scale, (2, len(values))).astype(np.int64)
        return (np.array(values) + gains - losses).tolist()

    monkeypatch.setattr(curator, "with_noise", with_noise)


def test_with_a_large_epsilon_the_twin_has_the_networks_figures(network):
    twin = gd.fit(network, epsilon=1000).sample(rng=1)
    assert degree_ks(network.degrees, twin.degrees) < 0.01
    for figure in gd.transitivity, gd.clustering, gd.assortativity:
        assert figure(twin) == pytest.approx(figure(network), abs=0.03)


@pytest.mark.parametrize(
    "file",
    [
        "networks/facebook_combined.txt.gz",
        "networks/ca-HepPh.txt.gz",
        "kinds/directed/wiki-vote.csv.gz",
    ],
)
def test_real_networks_figures_survive_an_epsilon_of_one(shared, seeded_noise, file):
    real, errors = gd.read(shared / file, directed=False), []
    for _ in range(5):
        counts, found = released(real, 1, None, None)
        errors.append(
            [
                found["transitivity"] / gd.transitivity(real) - 1,
                found["clustering"] / gd.clustering(real) - 1,
                found["assortativity"] - gd.assortativity(real),
                degree_ks(real.degrees, np.arange(len(counts)).repeat(counts)),
            ]
        )
    assert (np.median(np.abs(errors), axis=0) < [0.05, 0.15, 0.05, 0.05]).all()


def test_no_seed_repeats_the_noise_and_a_saved_model_repeats_its_twin(network, tmp_path):
    one, other = (gd.fit(network, epsilon=1, rng=1) for _ in range(2))
    assert one.expected(1) != other.expected(1)
    one.save(tmp_path / "model.json")
    loaded = gd.load(tmp_path / "model.json")
    assert loaded.epsilon == 1
    assert loaded.sample(n=1000, rng=2) == one.sample(n=1000, rng=2)


@pytest.mark.parametrize("epsilon", [0.01, 0.3, 3])
@pytest.mark.parametrize("public_nodes", [None, 0, 1, 7])
def test_whatever_the_noise_makes_of_a_tiny_graph_has_a_twin(seeded_noise, epsilon, public_nodes):
    for graph in gd.Graph(0, []), gd.Graph(2, [(0, 1)]), gd.Graph(9, np.argwhere(np.tri(9))):
        model = gd.fit(graph, epsilon=epsilon, public_nodes=public_nodes, grow_hubs=True)
        assert model.sample(rng=1).n == model.n
        assert public_nodes in (None, model.n)


def test_nodes_without_edges_count_only_if_their_number_is_given_as_public(network):
    padded = gd.Graph(10**5, network.edges)
    assert gd.fit(padded, epsilon=1000).n == 600
    assert gd.fit(padded, epsilon=1000, public_nodes=700).degree_histogram(700)[1][0] == 100


def test_all_that_is_shown_or_written_follows_from_the_noisy_answers(network, command, monkeypatch):
    """Give a second network the first one's answers, and nothing may tell the two apart."""
    answers, secure = [], curator.with_noise

    def outputs(edges, with_noise):
        monkeypatch.setattr(curator, "with_noise", with_noise)
        Path("network.csv").write_text("".join(f"p{u},p{v}\n" for u, v in edges))
        twin = "twin -o twin.txt --node-data nodes.csv --html page.html --scale 2"
        runs = [
            command(*words.split(), "network.csv", "--epsilon", 2, "--seed", 1, "--no-header")
            for words in (twin, "twin -o twin.parquet --json", "fit -o model.json --json")
        ]
        assert [run.returncode for run in runs] == [0] * 3
        assert not any("dropped" in run.stderr for run in runs)
        names = "twin.txt", "nodes.csv", "twin.parquet", "model.json", "page.html"
        return [run.stdout for run in runs], [Path(name).read_bytes() for name in names]

    # A plot's hidden names and date are new each time.
    monkeypatch.setattr("graphdial.evaluation.page.figures", lambda plots: str(len(list(plots))))
    first = outputs(network.edges, lambda *x: answers.append(secure(*x)) or answers[-1])
    assert outputs([(0, 1), (1, 0), (2, 2), (1, 2)], lambda *_: answers.pop(0)) == first
    assert json.loads(first[0][1])["epsilon"] == 2


@pytest.mark.parametrize(
    ("carried", "name"),
    [
        ({"directed": True}, "directions"),
        ({"weights": [2]}, "weights"),
        ({"sides": [0, 1]}, "sides"),
        ({"attributes": {"age": [3, 4]}}, "node attributes"),
    ],
)
def test_what_the_guarantee_does_not_cover_is_refused_by_name(carried, name):
    with pytest.raises(ValueError, match=f"cannot keep {name};"):
        gd.fit(gd.Graph(2, [(0, 1)], **carried), epsilon=1)


def test_a_refusal_names_options_that_work(command):
    graph = gd.Graph(2, [(0, 1)], directed=True, weights=[2], attributes={"age": [3, 4]})
    gd.write(graph, "calls.graphml")
    words = "fit", "calls.graphml", "--epsilon", 5, "-o", "model.json"
    assert '--undirected --unweighted --keep ""' in command(*words).stderr
    assert not Path("model.json").exists()
    assert command(*words, "--undirected", "--unweighted", "--keep", "").returncode == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        *((f"twin --epsilon {x}", "at least 0.001") for x in ("0", "-1", "nan", "inf")),
        ("twin --public-nodes 5", "needs --epsilon"),
        ("fit --epsilon 1 --model hscm", "only the tuned model"),
    ],
)
def test_a_bad_request_is_refused_before_the_file_is_read(command, words, cause):
    done = command(*words.split(), "absent.csv", "-o", "out.json" if "fit" in words else "out.csv")
    assert done.returncode
    assert cause in done.stderr
