"""The tuned model: requests, and twins."""

from functools import partial

import networkit
import numpy as np
from communities import CLUSTERING, abcd, lfr, request
from shapes import (
    afresh,
    attributed,
    contact_matrix,
    directed,
    network,
    people,
    star,
    two_mode,
    weighted,
)

import graphdial as gd

KINDS = directed, weighted, two_mode, attributed
REQUESTS = {
    "clustering 0.3": {"exponent": 2.8, "clustering": 0.3, "rank_assortativity": 0.2},
    "no targets": {"exponent": 2.8},
    "exponent 2.05": {"exponent": 2.05},
    "mean degree 2": {"mean_degree": 2, "clustering": 0.1},
    "mean degree 500": {"mean_degree": 500, "clustering": 0.4},
    "clustering 0.005": {"clustering": 0.005},
    "rank assortativity -0.7": {"exponent": 3, "rank_assortativity": -0.7},
    "connected": {"exponent": 3, "clustering": 0.3, "connected": True},
    "transitivity and assortativity": {"exponent": 4, "transitivity": 0.15, "assortativity": 0.1},
    "directed": {
        "directed": True,
        "exponent": 2.8,
        "out_exponent": 3.5,
        "reciprocity": 0.3,
        "clustering": 0.2,
        "mean_degree": 10,
    },
    "weighted": {"clustering": 0.3, "edge_weights": gd.LogNormal(0, 1), "weight_overlap": 0.3},
}


def jobs(edges: int):
    """Yield ``(name, ours, peers)`` for graphs of about ``edges`` edges."""
    n = max(edges // 10, 100)
    for name, dials in REQUESTS.items():
        dials = {"mean_degree": 20} | dials
        nodes = int((1 if "directed" in dials else 2) * edges / dials["mean_degree"])
        if nodes >= 5 * dials["mean_degree"]:
            yield f"dial, {name}", partial(_dialled, n=nodes, **dials), {}
    sides = {"n": 2 * n, "mean_degree": 5, "right_nodes": n, "right_exponent": 3}
    yield "dial, two-mode", partial(_dialled, **sides, bipartite_clustering=0.1), {}

    # The peers are handed our degrees and sizes, and have no clustering to meet.
    planted = request(n, 0.3)
    graph = _dialled(**planted)
    given = graph.degrees, np.bincount(graph.marks["community"]), planted["mixing"]
    peers = {"NetworKit LFR": partial(lfr, *given), "abcd-graph": partial(abcd, *given)}
    yield "dial, communities", partial(_dialled, **planted), peers
    yield (
        "dial, communities and clustering",
        partial(_dialled, **planted, clustering=CLUSTERING),
        peers,
    )

    layers = {
        "households": {"within": "household", "cliques": True},
        "schools": {"within": "school", "mean_degree": 20, "clustering": 0.4},
        "contact matrix": {"mixing_matrix": {"age": contact_matrix()}, "clustering": 0.3},
    }
    table = people(n)
    for name, dials in layers.items():
        yield f"dial, {name}", partial(_dialled, attributes=table, **dials), {}

    real = network(edges)
    fitted = partial(_fitted_lfr, real.to_networkit())
    yield "fit and sample a twin", partial(_twin, real), {"NetworKit LFR": fitted}
    # LFR finds no communities that suit a star.
    yield "fit and sample a twin, star", partial(_twin, star(edges)), {}
    for kind in KINDS:
        name = kind.__name__.replace("_", "-")
        yield f"fit and sample a twin, {name}", partial(_twin, kind(real)), {}


def _twin(real):
    return gd.fit(afresh(real)).sample(rng=1)


def _fitted_lfr(real):
    return networkit.generators.LFRGenerator.fit(real).generate()


def _dialled(**dials):
    return gd.dial(**dials).sample(rng=1)
