import csv
import io

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import graphdial as gd

PATH_AND_ISOLATED = {
    "a.mtx": "%%MatrixMarket matrix coordinate real general\n% note\n4 4 2\n1 2 .5\n3 2 1\n",
    "b.mtx": "%MatrixMarket matrix coordinate pattern symmetric\n% 4 4 2\n2 1\n3 2\n",
    "c.mtx": "%%MatrixMarket matrix array real symmetric\n4 4\n" + "\n".join("0100010000"),
    "a.graph": "% note\n4 2\n2\n1 3\n% note\n2\n\n",
    "b.graph": "4 2 011 2\n5 5 2 9\n5 5 1 9 3 9\n5 5 2 9\n5 5\n",
    "a.col": "c note\np edge 4 2\nn 1 7\ne 1 2\ne 2 3\ns 2\n",
    "a.gr": "p tw 4 2\n1 2\n2 3\n",
    "dimacs.txt": "c note\np sp 4 2\na 1 2 9\na 2 3 9\n",
    "a.net": "*Network x\n*Vertices 4\n*Arcs\n1 2 1.5\n*Edges\n2 3\n*Partition p\n*Vertices 4\n1\n",
    "b.net": "*vertices 4\n*edgeslist\n2 1 3\n",
    "c.net": "*Vertices 4\n*Matrix\n0 1 0 0\n1 0 1 0\n0 1 0 0\n0 0 0 0\n",
    "bare.csv": "0,1,0,0\n1,0,1,0\n0,1,0,0\n0,0,0,0\n",
    "weights.txt": "0 2.5 0 0\n2.5 0 7 0\n0 7 0 0\n0 0 0 0\n",
    "pandas.csv": ",0,1,2,3\n0,0,1,0,0\n1,1,0,1,0\n2,0,1,0,0\n3,0,0,0,0\n",
}
LABELLED = {
    "a.adjlist": "# note\nb a c\nd\n",
    "b.adjlist": "a: b\nb: a, c\nd:\n",
    "a.sif": "b pp a c\nd\n",
    "a.net": '*Vertices 4\n1 "a" 0 0\n2 b\n3 "c"\n4 "d"\n*Edges\n1 2\n2 3\n',
    "a.gml": 'Creator "x"\ngraph [ # note\n'
    + "".join(f'node [ id {i} label "{x}" graphics [ id 9 ] ]\n' for i, x in enumerate("abcd"))
    + "edge [ source 0 target 1 ] edge [ target 1 source 0 ] edge [ source 1 target 2 value 3 ] ]",
    "a.graphml": '<graphml><graph><node id="d"/><edge source="a" target="b"/>'
    '<edge source="b" target="c"/></graph></graphml>',
    "gexf.xml": "<gexf><graph><nodes>"
    + "".join(f'<node id="{i}" label="{x}"/>' for i, x in enumerate("abcd"))
    + '</nodes><edge source="0" target="1"/><edge source="1" target="2"/></graph></gexf>',
    "sides.csv": "Title\n;d;c;b;a\na;;;0,5;\nb;;1;;0,5\nc;;;1;\nd;;;;\n",
    "corner.tsv": "id\ta\tb\tc\td\na\t0\t1\t0\t0\nb\t1\t0\t1\t0\nc\t0\t1\t0\t0\nd\t0\t0\t0\t0\n",
    "r.csv": ",a,b,c,d\na,NA,TRUE,,\nb,TRUE,NA,TRUE,\nc,,TRUE,NA,\nd,FALSE,,,NA\n",
    "top.csv": "a,b,c,d\n0,1,0,0\n1,0,1,0\n0,1,0,0\n0,0,0,0\n",
}


@pytest.mark.parametrize("name", PATH_AND_ISOLATED)
def test_numbered_formats(read, name):
    assert read(PATH_AND_ISOLATED[name], name, directed=False, weight=False) == gd.Graph(
        4, [(0, 1), (1, 2)]
    )


@pytest.mark.parametrize("name", LABELLED)
def test_labelled_formats(read, named, name):
    graph = read(LABELLED[name], name)
    assert (sorted(graph.labels), named(graph)) == (list("abcd"), "a-b b-c")


def test_matrices_with_two_kinds_of_node_are_bipartite(read, named):
    graph = read(",x,y,z\na,1,0,1\nb,0,1,0\n")
    assert (named(graph), graph.sides.tolist()) == ("a-x a-z b-y", [0, 0, 1, 1, 1])
    graph = read("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 1\n")
    assert graph == gd.Graph(5, [(0, 2)], sides=[0, 0, 1, 1, 1])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.gml", nx.write_gml),
        ("a.graphml", nx.write_graphml),
        ("a.gexf", nx.write_gexf),
        ("a.net", nx.write_pajek),
        ("a.adjlist", nx.write_adjlist),
        ("a.edgelist", nx.write_edgelist),
        ("a.csv", lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path)),
        ("b.csv", lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path)),
        ("a.parquet", lambda graph, path: nx.to_pandas_edgelist(graph).to_parquet(path)),
    ],
)
def test_labelled_files_from_other_libraries(tmp_path, named, name, write):
    theirs = nx.relabel_nodes(nx.les_miserables_graph(), {"Valjean": "Jé&an"})
    write(theirs, tmp_path / name)
    assert named(gd.read(tmp_path / name)) == named(gd.as_graph(theirs))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.gml", lambda graph, path: graph.to_igraph().write_gml(path)),
        ("a.net", lambda graph, path: graph.to_igraph().write_pajek(path)),
        ("a.mtx", lambda graph, path: scipy.io.mmwrite(path, graph.to_scipy())),
        ("b.mtx", lambda graph, path: scipy.io.mmwrite(path, graph.to_scipy().toarray())),
        ("a.txt", lambda graph, path: np.savetxt(path, graph.to_scipy().toarray())),
        ("a.npz", lambda graph, path: scipy.sparse.save_npz(path, graph.to_scipy())),
        ("b.npz", lambda graph, path: np.savez(path, edge_index=graph.to_edge_index(), x=[1])),
        ("a.npy", lambda graph, path: np.save(path, graph.to_scipy().toarray())),
        ("a.parquet", lambda graph, path: pd.DataFrame(graph.edges * 1.0).to_parquet(path)),
    ],
)
def test_numbered_files_from_other_libraries(tmp_path, name, write):
    graph = gd.as_graph(igraph.Graph.Famous("Zachary"))
    write(graph, str(tmp_path / name))
    assert gd.read(tmp_path / name) == graph


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "# graphdial edge list\n# nodes: {n}\n0 1\n"),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n{n} {n} 1\n1 2\n"),
        ("a.graph", "{n} 1\n2\n1\n"),
        ("a.col", "p edge {n} 1\ne 1 2\n"),
        ("a.net", "*Vertices {n}\n*Edges\n1 2\n"),
    ],
)
def test_a_header_that_claims_too_many_nodes_is_refused(read, name, text):
    with pytest.raises(ValueError, match="1,000,000,000,000 nodes needs"):
        read(text.format(n=10**12), name)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.mtx", "%%MatrixMarket matrix coordinate\n3 3 2\n1 2\n", "promises 2 entries"),
        ("a.mtx", "%%MatrixMarket matrix coordinate\n3 3 1\n0 2\n", "line 3: .* from 1 to 3"),
        ("a.graph", "3 2\n2\n1 x\n2\n", "line 3: .* not 'x'"),
        ("a.graph", "3 2\n2\n1 3\n", "cut short"),
        ("a.graph", "2 1 1\n2 5\n1\n", "line 3: a neighbour has no weight"),
        ("a.col", "p edge 3 3\ne 1 2\n", "promises 3 edges"),
        ("a.net", "% note\n*Vertices 2\n1 a\n\n*Edges\n1 2\n1 3\n", "line 7: .* not '3'"),
        ("a.net", "*Vertices 2\n1 a\n", "cut short"),
        ("a.sif", "a pp b\na pp\n", "line 2: .* no second node"),
        ("a.gml", "graph [\nnode [ id 1 ]\nnode [\n", "line 3: 'node \\[' is never closed"),
        ("a.gml", "graph [\nedge [ source 1 ]\n]", "line 2: an edge has no target"),
        ("a.graphml", "<graphml>\n<graph>\n<node", "line 3: the XML is broken"),
        ("a.graphml", '<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entity declarations"),
        ("a.csv", ",a,b,c\na,0,1,0\nb,1,0,1\n", "cut short"),
        ("a.parquet", "1 2\n2 3\n3 4\n", "Parquet"),
        ("a.xls", "PK", "save it as .xlsx"),
    ],
)
def test_a_broken_file_is_named_with_the_line_and_cause(read, name, text, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        read(text, name)


def test_pickled_arrays_are_never_loaded(read):
    file = io.BytesIO()
    np.save(file, np.array([["a", "b"]], dtype=object))
    with pytest.raises(ValueError, match="pickle"):
        read(file.getvalue(), "a.npy")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("folder", ["formats", "networks"])
def test_real_files_give_their_published_figures(shared, folder):
    table = (shared / folder / "expected.tsv").read_text(encoding="utf-8").splitlines()
    for row in csv.DictReader(table, delimiter="\t"):
        graph = gd.read(shared / folder / row["file"])
        sizes = [int(row[name]) for name in ("nodes", "edges", "max_degree")]
        assert [graph.n, graph.m, graph.degrees.max()] == sizes, row["file"]
        theirs = gd.Graph(graph.n, graph.edges).to_igraph()
        found = theirs.transitivity_undirected(), theirs.assortativity_degree()
        expected = float(row["transitivity"]), float(row["assortativity"])
        assert found == pytest.approx(expected, abs=1e-6), row["file"]


@pytest.mark.parametrize("ending", ["/>", " />", ">\r\n  </edge>"])
def test_long_runs_of_plain_edges_are_read_as_xml_has_them(tmp_path, ending):
    def edges(first):
        return "".join(
            f'<edge source="{node}" target="{node + 1}"{ending}\n'
            for node in range(first, first + 50)
        )

    hidden = f"<!-- {edges(100)} --><data><![CDATA[{edges(200)}]]></data>"
    text = f"<graphml><graph>{edges(0)}{hidden}{edges(50)}</graph></graphml>"
    (path := tmp_path / "path.graphml").write_bytes(text.encode())
    assert gd.read(path) == gd.Graph(101, [(node, node + 1) for node in range(100)])

    path.write_bytes(text.replace("</graph>", "</grape>").encode())
    with pytest.raises(ValueError, match=f"line {text.count(chr(10)) + 1}: the XML is broken"):
        gd.read(path)
