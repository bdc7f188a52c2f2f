"""The commands, each in a process of its own, beside a script that does the job with a peer."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from shapes import attributed, contact_matrix, directed, network, people, two_mode, weighted

import graphdial as gd

_READ = "import networkit as nk; g = nk.graphio.EdgeListReader(' ', 0).read('in.txt'); "
_WRITE = "; nk.graphio.EdgeListWriter(' ', 0).write(g, 'theirs.txt')"


def jobs(edges: int):
    """Yield ``(name, ours, peers)`` for graphs of about ``edges`` edges."""
    graph = network(edges)
    n = graph.n
    lines = {
        f"generate --nodes {n} --mean-degree 20 --exponent 2.8 --clustering 0.5 -o out.parquet": {},
        "twin in.txt -o out.txt": {
            "NetworKit LFR": f"{_READ}g = nk.generators.LFRGenerator.fit(g).generate(){_WRITE}"
        },
        "fit in.txt --model hscm -o model.json": {},
        "predict model.json": {},
        "model hscm alpha=2 nu=10 -o other.json": {},
        f"sample hyperbolic mean-degree=20 exponent=2.5 --nodes {n} -o out.txt": {
            "NetworKit": "import networkit as nk; "
            f"g = nk.generators.HyperbolicGenerator({n}, 20, 2.5).generate(){_WRITE}"
        },
        "measure in.txt": {
            "igraph": "import igraph; g = igraph.Graph.Read_Edgelist('in.el', directed=False); "
            "g.transitivity_undirected(), g.transitivity_avglocal_undirected(), "
            "g.assortativity_degree()"
        },
        "compare in.txt out.txt": {},
        "test in.txt --statistic transitivity --null soft-configuration --samples 19": {},
        "convert in.txt -o out.parquet": {
            "pandas": "import pandas as pd; "
            "pd.read_csv('in.el', sep=' ', names=['u', 'v'], engine='pyarrow').to_parquet('theirs')"
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        for name in "in.txt", "in.el":
            gd.write(graph, Path(folder, name))
        for line, scripts in lines.items():
            peers = {name: partial(_python, folder, "-c", code) for name, code in scripts.items()}
            yield f"graphdial {line.split()[0]}", partial(shell, line, folder), peers
        for name, line in _further_lines(graph, Path(folder)):
            yield f"graphdial {line.split()[0]}, {name}", partial(shell, line, folder), {}


def dial_lines(n, folder):
    """Return a `generate` of each kind, for about 10 n edges or arcs, and write what it reads."""
    gd.write_node_table(people(n), folder / "people.csv")
    np.savetxt(folder / "contacts.csv", contact_matrix(), delimiter=",")
    clustered = f"--nodes {n} --clustering 0.2 --mean-degree"
    lines = {
        "communities": f"{clustered} 20 --communities {max(n // 500, 2)} --mixing 0.3",
        "population": "--attributes people.csv --mixing-matrix age=contacts.csv --clustering 0.3",
        "directed": f"{clustered} 10 --directed --exponent 2.8 --reciprocity 0.3",
        "weighted": f"{clustered} 20 --edge-weights lognormal:mu=0,sigma=1 --weight-overlap 0.3",
        "two-mode": f"--nodes {2 * n} --right-nodes {n} --mean-degree 5 --bipartite-clustering 0.1",
    }
    return {name: f"generate {line} --seed 1 -o kind.parquet" for name, line in lines.items()}


def _further_lines(graph, folder):
    yield from dial_lines(graph.n, folder).items()
    for kind in directed, weighted, two_mode, attributed:
        name = kind.__name__.replace("_", "-")
        gd.write(kind(graph), folder / f"{name}.npz")
        yield name, f"twin {name}.npz --seed 1 -o kind.npz"


def shell(line, folder):
    """Run one command."""
    _python(folder, "-m", "graphdial", *line.split())


def _python(folder, *words):
    subprocess.run([sys.executable, *words], cwd=folder, check=True, capture_output=True)
