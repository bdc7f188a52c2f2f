import errno
import json
import pickle
import subprocess
import sys

import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

import graphdial as gd
from graphdial.graph import Chunk
from graphdial.io import write
from graphdial.io.formats.parts import Folder
from graphdial.io.stream import EdgeStream
from graphdial.io.write import check_destination

WHOLE = ["a.txt", "a.txt.gz", "a.txt.bz2", "a.txt.xz", "a.txt.zst", "a.parquet", "a.parquet.gz"]
WHOLE += ["a/", "a.e", "a.npz", "a.mtx", "a.graph", "a.graphml", "a.gexf", "a.gml", "a.json"]
STREAMED = ["a.txt", "a.txt.gz", "a.csv", "a.el", "a.e", "a.parquet", "a/"]
GRAPH = gd.Graph(50, np.random.default_rng(1).integers(50, size=(400, 2)))


def write_chunks(n, chunks, path, provenance=None, **options):
    nodes = gd.Graph(n, []).replace(provenance=provenance)
    write.write_chunks(nodes, map(Chunk, chunks), path, **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize("graph", [gd.Graph(4, [(0, 1)]), gd.Graph(3, []), gd.Graph(0, []), GRAPH])
def test_graphs_come_back_with_their_isolated_nodes(tmp_path, name, graph):
    gd.write(graph, f"{tmp_path}/{name}")
    assert gd.read(tmp_path / name) == graph


@pytest.mark.parametrize("name", ["a.el", "a.npy"])
def test_a_format_that_loses_isolated_nodes_says_so(tmp_path, name):
    with pytest.warns(UserWarning, match=r"isolated nodes \(2 here\)"):
        gd.write(gd.Graph(4, [(0, 1)]), tmp_path / name)
    assert gd.read(tmp_path / name) == gd.Graph(2, [(0, 1)])


@pytest.mark.parametrize(
    "name",
    ["a.csv", "a.tsv", "a.txt", "a.parquet", "a.npz", "a.graphml", "a.gexf", "a.gml", "a.json"],
)
def test_labels_come_back(tmp_path, named, name):
    labels = ["007", '<script> & "x"', "Doe, Zoë", "two\nlines", "#tag"]
    graph = gd.Graph(5, [(0, 1), (1, 2), (2, 3), (4, 0)], labels=labels)
    gd.write(graph, tmp_path / name)
    assert named(gd.read(tmp_path / name)) == named(graph)


def test_labels_of_isolated_nodes_come_back_from_parquet(tmp_path):
    gd.write(graph := gd.Graph(3, [(0, 1)], labels=np.array([5, 7, 9])), tmp_path / "a.parquet")
    assert gd.read(tmp_path / "a.parquet") == graph


def test_a_format_that_loses_labels_says_so(tmp_path):
    with pytest.warns(UserWarning, match="numbers the nodes"):
        gd.write(gd.Graph(2, [(0, 1)], labels="ab"), tmp_path / "a.el")


def test_labels_cannot_run_as_formulas(tmp_path):
    gd.write(gd.Graph(2, [(0, 1)], labels=["=1+1", "-5"]), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == 'source,target\n"\'=1+1","-5"\n'


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("a.txt", lambda path: networkit.graphio.EdgeListReader(" ", 0).read(path)),
        ("a.txt.gz", lambda path: np.loadtxt(path, dtype=int)),
        ("a.csv", pd.read_csv),
        ("a.el", igraph.Graph.Read_Edgelist),
        ("a.e", igraph.Graph.Read_Edgelist),
        ("a.parquet", pd.read_parquet),
        ("a/", pd.read_parquet),
        ("a.npy", np.load),
        ("a.npz", lambda path: np.load(path)["edges"]),
        ("a.mtx", scipy.io.mmread),
        ("a.graph", lambda path: networkit.graphio.METISGraphReader().read(path)),
        ("a.graphml", lambda path: nx.read_graphml(path, node_type=int)),
        ("a.graphml", igraph.Graph.Read_GraphML),
    ],
)
def test_other_libraries_read_what_is_written(tmp_path, name, load):
    gd.write(GRAPH, f"{tmp_path}/{name}")
    assert gd.as_graph(load(f"{tmp_path}/{name}"), directed=False, keep=[]) == GRAPH


@pytest.mark.parametrize("name", ["a.txt", "a.parquet", "a/"])
def test_provenance_comes_back_whatever_text_it_holds(tmp_path, name):
    provenance = {"seed": np.int64(1), "model": {"name": "x\n0 2\r\u2028"}}
    write_chunks(3, [np.array([[0, 1]])], f"{tmp_path}/{name}", provenance=provenance)
    graph = gd.read(tmp_path / name)
    assert (graph, graph.provenance) == (gd.Graph(3, [(0, 1)]), provenance)


@pytest.mark.parametrize("name", STREAMED)
def test_files_depend_on_neither_chunks_nor_threads(tmp_path, name):
    written = []
    for pieces in (1, 7):
        (folder := tmp_path / str(pieces)).mkdir()
        chunks = iter(np.array_split(GRAPH.edges.astype(np.int64), pieces))
        write_chunks(50, chunks, f"{folder}/{name}", threads=pieces)
        written.append(sorted(contents(folder).values()))
    assert written[0] == written[1]
    assert gd.read(folder / name) == GRAPH


def test_many_batches_stay_in_order(tmp_path):
    edges = np.arange(300_000).reshape(-1, 2)
    write_chunks(300_000, np.array_split(edges, 11), tmp_path / "a.el", threads=2)
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "a.el"), edges)


def test_ids_widen_to_64_bits(tmp_path):
    write_chunks(2**33, [np.array([[0, 2**32]])], tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet").to_numpy().tolist() == [[0, 2**32]]


@pytest.mark.parametrize("name", STREAMED)
@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "Disk full")])
def test_a_failed_write_leaves_the_old_graph_and_nothing_else(tmp_path, monkeypatch, name, failure):
    def chunks():
        yield GRAPH.edges
        raise failure

    monkeypatch.setattr("graphdial.io.formats.parquet.ROWS_PER_GROUP", 4)
    gd.write(gd.Graph(2, [(0, 1)]), f"{tmp_path}/{name}")
    before = contents(tmp_path)
    with pytest.raises(type(failure)):
        write_chunks(50, chunks(), f"{tmp_path}/{name}")
    assert contents(tmp_path) == before


def test_a_killed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    script = """if True:
        import os, numpy
        from graphdial.graph import Chunk, Graph
        from graphdial.io.write import write_chunks
        def chunks():
            yield Chunk(numpy.ones((10**5, 2), int))
            os._exit(9)
        write_chunks(Graph(2, []), chunks(), "a.txt", threads=1)"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    assert (tmp_path / "a.txt").read_text() == "old"
    with pytest.raises(ValueError, match="never finished"):
        gd.read(next(tmp_path.glob(".a.txt.*")))


def test_a_replaced_file_keeps_its_links_and_permissions(tmp_path):
    (tmp_path / "a.txt").touch(0o600)
    (tmp_path / "link.txt").symlink_to("a.txt")
    gd.write(GRAPH, tmp_path / "link.txt")
    assert gd.read(tmp_path / "a.txt") == GRAPH
    assert (tmp_path / "a.txt").stat().st_mode & 0o777 == 0o600


def test_bad_destinations_are_refused_beforehand(tmp_path):
    with pytest.raises(ValueError, match=r"must be one of \.txt"):
        check_destination(tmp_path / "a.docx")
    with pytest.raises(FileNotFoundError, match="no folder"):
        check_destination(tmp_path / "missing" / "a.txt")
    with pytest.raises(ValueError, match="whole graph in memory"):
        write_chunks(2, [], tmp_path / "a.graph")
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(FileExistsError, match=r"thesis\.tex"):
        check_destination(tmp_path)


def test_a_folder_is_a_graph_only_with_a_whole_manifest_and_every_part(tmp_path):
    folder = pickle.loads(pickle.dumps(Folder.at(tmp_path.as_uri())))
    for index, edges in enumerate(np.array_split(GRAPH.edges, 3)):
        folder.write_parts(f"part-0000{index}", EdgeStream(gd.Graph(50, edges)))
    with pytest.raises(ValueError, match="unfinished"):
        gd.read(tmp_path)
    folder.commit(EdgeStream(GRAPH), folder.finished())
    assert gd.read(tmp_path) == GRAPH
    manifest = (tmp_path / "_manifest.json").read_text()
    assert json.loads(manifest)["edges"] == GRAPH.m
    gd.write(gd.Graph(50, [(0, 1)]), part := tmp_path / "part-00001-000.parquet")
    with pytest.raises(ValueError, match="edges in part-00001"):
        gd.read(tmp_path)
    part.unlink()
    with pytest.raises(ValueError, match="is missing"):
        gd.read(tmp_path)
    (tmp_path / "_manifest.json").write_text(manifest[:-9])
    with pytest.raises(ValueError, match="cut short"):
        gd.read(tmp_path)


def test_a_rewritten_folder_keeps_no_old_part(tmp_path):
    gd.write(gd.Graph(2, [(0, 1)]), tmp_path)
    gd.write(GRAPH, tmp_path)
    assert gd.as_graph(pd.read_parquet(tmp_path)) == GRAPH
    assert len(contents(tmp_path)) == 2


def test_convert_says_once_what_it_dropped(command, saved):
    saved("when,x,y\n9,0,1\n9,1,0\n9,1,1\n", "calls.csv")
    result = command("convert", "calls.csv", "--columns", "x,y", "-o", "calls.el")
    assert result.stderr.count("dropped 1 loop, 1 repeated") == 1
    assert gd.read("calls.el") == gd.Graph(2, [(0, 1)])
    assert command("convert", "calls.csv", "--columns", "x", "-o", "a.txt").returncode == 2


def test_convert_works_in_a_pipe():
    def convert(data, *options):
        arguments = [sys.executable, "-m", "graphdial", "convert", "-", "-o", "-", *options]
        return subprocess.run(arguments, input=data, capture_output=True, check=True).stdout

    parquet = convert(b"0,1\n2,1\n", "--to", "parquet")
    assert convert(parquet, "--format", "parquet", "--to", "el") == b"0 1\n1 2\n"
