"""The measures, on a clustered heavy-tailed graph and on a star, both with shuffled node ids.

Every job starts from the bare edge array, while the peers are handed their own graph ready built.
"""

import warnings

import networkit
import numpy as np
import powerlaw
import shapes
from scipy.sparse.linalg import eigsh

import graphdial as gd

SOURCES = 64
NULL_SAMPLES = 10


def jobs(edges: int):
    """Yield ``(name, ours, peers)`` for graphs of about ``edges`` edges."""
    graph = gd.GIRG(mean_degree=20, exponent=2.5).sample(n=max(edges // 10, 100), rng=1)
    degrees = graph.degrees

    def powerlaw_fit():
        with warnings.catch_warnings(action="ignore"):
            return powerlaw.Fit(degrees[degrees > 0], discrete=True, verbose=False).alpha

    yield from _measures(graph)
    yield "tail fit", lambda: gd.fit_tail(degrees), {"powerlaw": powerlaw_fit}
    yield "Hill curve", lambda: gd.hill(degrees), {}
    for name, ours, peers in _measures(shapes.star(edges)):
        yield f"{name}, star", ours, peers


def _measures(graph):
    ig, nk, matrix = graph.to_igraph(), graph.to_networkit(), graph.to_scipy()
    sources = np.random.default_rng(1).choice(graph.n, SOURCES, replace=False).tolist()

    def afresh(measure, **options):
        return lambda: measure(shapes.afresh(graph), **options)

    def networkit_clustering():
        return networkit.centrality.LocalClusteringCoefficient(nk, turbo=True).run()

    def igraph_summary():
        local = ig.transitivity_avglocal_undirected(mode="zero")
        return ig.transitivity_undirected(), local, ig.assortativity_degree()

    def streamed():
        summary = gd.StreamSummary(graph.n, graph.m, seed=1)
        summary.add(graph.edges)
        return summary.result()

    yield "transitivity", afresh(gd.transitivity), {"igraph": ig.transitivity_undirected}
    yield (
        "local clustering",
        afresh(gd.local_clustering),
        {"igraph": ig.transitivity_local_undirected, "NetworKit": networkit_clustering},
    )
    yield "clustering by degree", afresh(gd.clustering_by_degree), {}
    yield "assortativity", afresh(gd.assortativity), {"igraph": ig.assortativity_degree}
    yield "rank assortativity", afresh(gd.rank_assortativity), {}
    yield "Kendall assortativity", afresh(gd.kendall_assortativity), {}
    yield "neighbour degree by degree", afresh(gd.neighbour_degree_by_degree), {"igraph": ig.knn}
    yield "degree distribution", afresh(gd.degree_distribution), {}
    yield "measure", afresh(gd.measure), {"igraph": igraph_summary}
    yield "streamed summary", streamed, {}
    yield (
        "components",
        afresh(gd.components),
        {
            "igraph": ig.connected_components,
            "NetworKit": lambda: networkit.components.ConnectedComponents(nk).run(),
        },
    )
    yield (
        "core numbers",
        afresh(gd.core_numbers),
        {
            "igraph": ig.coreness,
            "NetworKit": lambda: networkit.centrality.CoreDecomposition(nk).run(),
        },
    )
    yield (
        f"distances from {SOURCES} sources",
        afresh(gd.mean_distance, sources=SOURCES),
        {"igraph": lambda: ig.closeness(sources)},
    )
    yield (
        "spectral radius",
        afresh(gd.spectral_radius),
        {"SciPy": lambda: eigsh(matrix, 1, which="LA", tol=1e-4, return_eigenvectors=False)},
    )
    yield (
        f"null test, {NULL_SAMPLES} samples",
        afresh(gd.null_test, null="soft-configuration", samples=NULL_SAMPLES, rng=1),
        {},
    )
