import json
from pathlib import Path


def test_json_has_every_key_and_null_for_what_is_undefined(command):
    Path("cycle.txt").write_text("0 1\n1 2\n2 3\n3 4\n4 0\n")
    run = command("measure", "cycle.txt", "--json")
    assert json.loads(run.stdout) == {
        "nodes": 5,
        "edges": 5,
        "mean_degree": 2,
        "max_degree": 2,
        "triangles": 0,
        "transitivity": 0,
        "clustering": 0,
        "assortativity": None,
        "rank_assortativity": None,
    }
    assert "same degree" in run.stderr


def test_the_full_table_and_what_was_dropped(command):
    Path("paw.txt").write_text("0 1\n1 2\n0 2\n2 3\n3 3\n1 0\n")
    run = command("measure", "paw.txt", "--full")
    rows = dict(line.split() for line in run.stdout.splitlines()[2:])
    assert (rows["transitivity"], rows["max_core"], rows["exponent"]) == (
        "0.6000",
        "2",
        "undefined",
    )
    assert "1 loop, 1 repeated" in run.stderr


def test_a_missing_file_is_named(command):
    run = command("measure", "absent.txt")
    assert (run.returncode, run.stdout) == (1, "")
    assert "absent.txt" in run.stderr


def test_measure_and_compare_show_what_each_kind_calls_for(command):
    Path("calls.csv").write_text("source,target,weight\na,b,5\nb,a,1\nb,c,2\nc,d,4\n")
    Path("teams.csv").write_text("name,team\na,x\nb,x\nc,y\nd,y\n")
    Path("likes.txt").write_text("1 1\n1 2\n2 1\n2 2\n3 2\n")
    options = "--directed", "--attributes", "teams.csv", "--json"
    wanted = {"arcs": 4, "reciprocity": 0.5, "total_weight": 12, "homophily": 0.75}
    assert wanted.items() <= json.loads(command("measure", "calls.csv", *options).stdout).items()
    _, second = json.loads(command("compare", "calls.csv", "calls.csv", *options).stdout)["graphs"]
    assert (wanted | {"in_degree_ks": 0, "weight_ks": 0, "mixing_tv": 0}).items() <= second.items()
    found = json.loads(command("measure", "likes.txt", "--bipartite", "--json").stdout)
    assert (found["left_nodes"], found["right_nodes"], found["four_cycles"]) == (3, 2, 1)
