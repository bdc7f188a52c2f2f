"""How well Leiden recovers planted communities, here and in ABCD with the same degrees and sizes.

python benchmarks/communities.py [--nodes N] [--seeds K]
"""

import argparse
import random

import igraph
import networkit
import numpy as np
from abcd_graph import ABCDGraph, ABCDParams

import graphdial as gd
from graphdial.measures.tables import Table

MIXINGS = 0.1, 0.3, 0.5
CLUSTERING = 0.2
NODES_A_COMMUNITY = 500


def request(n, mixing):
    """Return a benchmark with heavy tails in both the degrees and the communities' sizes."""
    return {
        "n": n,
        "mean_degree": 20,
        "exponent": 2.5,
        "max_degree": min(100, n // 4),
        "communities": max(n // NODES_A_COMMUNITY, 2),
        "community_exponent": 1.5,
        "mixing": mixing,
    }


def abcd(degrees, sizes, mixing):
    # Some of ABCD's background edges fall within a community, so its ξ is above the mixing.
    xi = mixing / (1 - np.sum((sizes / sizes.sum()) ** 2))
    parameters = ABCDParams(
        vcount=len(degrees), xi=xi, degree_sequence=degrees, community_size_sequence=sizes
    )
    return ABCDGraph(parameters).build()


def lfr(degrees, sizes, mixing):
    generator = networkit.generators.LFRGenerator(len(degrees))
    generator.setDegreeSequence(degrees.tolist())
    generator.setCommunitySizeSequence(sizes.tolist())
    generator.setMu(mixing)
    return generator.generate()


def recovery(graph, planted):
    """Measure with igraph, so that the product does not mark its own work."""
    peer, planted = igraph.Graph(graph.n, graph.edges), list(planted)
    found = peer.community_leiden("modularity", n_iterations=3)
    return [
        np.mean(igraph.VertexClustering(peer, planted).crossing()),
        peer.transitivity_avglocal_undirected(mode="zero"),
        igraph.compare_communities(planted, found, "nmi"),
        igraph.compare_communities(planted, found, "adjusted_rand"),
    ]


def both(model, seed):
    """Return the figures of one graph of the model, and of one by ABCD."""
    # igraph and ABCD draw from the global generators.
    random.seed(seed)
    np.random.seed(seed)
    ours = model.sample(rng=seed)
    planted = ours.marks["community"]
    theirs = abcd(ours.degrees, np.bincount(planted), model.mixing)
    return recovery(ours, planted), recovery(gd.Graph(ours.n, theirs.edges), theirs.membership_list)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nodes", type=int, default=10_000)
    parser.add_argument("--seeds", type=int, default=3)
    arguments, rows = parser.parse_args(), []
    for mixing in MIXINGS:
        model = gd.dial(**request(arguments.nodes, mixing), clustering=CLUSTERING)
        means = np.mean([both(model, seed) for seed in range(arguments.seeds)], axis=0)
        rows += [[name, *row] for name, row in zip(("graphdial", "ABCD"), means, strict=True)]
    print(Table(["generator", "mixing", "clustering", "NMI", "adjusted Rand"], rows).text())


if __name__ == "__main__":
    main()
