"""How closely twins follow a folder of networks, beside two other generators.

python benchmarks/twins.py FOLDER [--scale X] [--each]
"""

import argparse
import time
from pathlib import Path

import igraph
import networkit
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import graphdial as gd
from graphdial.measures.tables import Table

OUTBREAK_RUNS = 40
ABOVE_THRESHOLD = 1.5, 2, 3
"""Transmission chances, as multiples of the network's mean-field threshold."""
PLAIN = {"directed": False, "weight": False, "bipartite": False, "keep": []}
"""The other generators know only plain graphs."""
HUBS_REMOVED = 0.01, 0.05, 0.1, 0.2


def twin(real, scale):
    return gd.fit(real).sample(round(scale * real.n), rng=1)


def configuration(real, scale):
    return gd.Configuration(degrees=np.tile(real.degrees, round(scale))).sample(rng=1)


def lfr(real, scale):
    networkit.setSeed(1, False)
    generator = networkit.generators.LFRGenerator.fit(real.to_networkit(), scale=round(scale))
    return gd.as_graph(generator.generate())


def giant_share(n, edges):
    matrix = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(n, n))
    return np.bincount(connected_components(matrix, directed=False)[1]).max() / n


def without_hubs(graph, share):
    """Return the largest component's share once this share of the nodes is gone, hubs first."""
    # Ties are broken at random, since a real network's ids often follow its structure.
    ranks = np.lexsort((np.random.default_rng(0).random(graph.n), -graph.degrees)).argsort()
    return giant_share(graph.n, graph.edges[(ranks[graph.edges] >= share * graph.n).all(axis=1)])


def outbreak_size(graph, chance):
    """Return the mean share that an SIR outbreak reaches, as the giant of bond percolation."""
    rng, shares = np.random.default_rng(0), []
    for _ in range(OUTBREAK_RUNS if graph.m < 500_000 else 3):
        shares.append(giant_share(graph.n, graph.edges[rng.random(graph.m) < chance]))
    return np.mean(shares)


def describe(graph, chances, fitted_only):
    """Measure with igraph, so that the product does not mark its own work."""
    peer = igraph.Graph(graph.n, graph.edges)
    found = {
        "transitivity": peer.transitivity_undirected(),
        "assortativity": peer.assortativity_degree(),
        "clustering": peer.transitivity_avglocal_undirected(mode="zero"),
        "degrees": np.array(peer.degree()),
    }
    if fitted_only:
        return found
    giant = peer.connected_components().giant()
    sources = np.random.default_rng(0).choice(giant.vcount(), min(200, giant.vcount()), False)
    lengths = sum(sum(giant.distances(int(source))[0]) for source in sources)
    return found | {
        "distance": lengths / len(sources) / (giant.vcount() - 1),
        "giant": giant.vcount() / graph.n,
        "radius": gd.spectral_radius(graph),
        "cores": np.bincount(peer.coreness(), minlength=graph.n) / graph.n,
        "modularity": peer.modularity(peer.community_leiden("modularity", n_iterations=3)),
        "outbreaks": np.array([outbreak_size(graph, chance) for chance in chances]),
        "without hubs": np.array([without_hubs(graph, share) for share in HUBS_REMOVED]),
        "four-cycles": gd.four_cycles(graph),
    }


def errors(real, made):
    def gap(name):
        return np.abs(made[name] - real[name])

    found = {
        "transitivity + assortativity": gap("transitivity") + gap("assortativity"),
        "clustering": gap("clustering"),
        "degree KS": gd.degree_ks(real["degrees"], made["degrees"]),
    }
    if "distance" in made:
        found |= {
            "mean distance, relative": gap("distance") / real["distance"],
            "giant share": gap("giant"),
            "spectral radius, relative": gap("radius") / real["radius"],
            "k-core histogram, L1": gap("cores").sum(),
            "modularity": gap("modularity"),
            "outbreak size": gap("outbreaks").mean(),
            "giant share without hubs": gap("without hubs").mean(),
            "four-cycles, relative": gap("four-cycles") / max(real["four-cycles"], 1),
        }
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="other than 1: twins alone")
    parser.add_argument("--each", action="store_true", help="show every network's errors")
    arguments = parser.parse_args()
    scaled = arguments.scale != 1
    results = {generator: [] for generator in ([twin] if scaled else [twin, configuration, lfr])}

    for path in sorted(arguments.folder.iterdir()):
        try:
            real = gd.read(path, **PLAIN) if path.name != "expected.tsv" else None
        except ValueError as error:
            print(f"Left out: {error}")
            continue
        if real is None:
            continue
        degrees = real.degrees.astype(float)
        threshold = degrees.sum() / (degrees @ (degrees - 1))
        chances = np.minimum(threshold * np.array(ABOVE_THRESHOLD), 1)
        observed = describe(real, chances, scaled)
        for generator, rows in results.items():
            start = time.perf_counter()
            try:
                made = generator(real, arguments.scale)
            except RuntimeError as error:
                print(f"{generator.__name__} failed on {path.name}: {error}")
                continue
            seconds = time.perf_counter() - start
            rows.append(errors(observed, describe(made, chances, scaled)) | {"seconds": seconds})
            if arguments.each:
                values = " ".join(f"{value:7.3f}" for value in rows[-1].values())
                print(f"{path.name[:24]:24} {generator.__name__:13} {values}", flush=True)

    names = list(results[twin][0])
    means = [
        [name, *(float(np.mean([row[name] for row in rows])) for rows in results.values())]
        for name in names
    ]
    worst = [
        f"worst {names[0]}",
        *(max(row[names[0]] for row in rows) for rows in results.values()),
    ]
    header = ["mean error", *(f"{made.__name__} ({len(rows)})" for made, rows in results.items())]
    print(Table(header, [*means, worst]).text())


if __name__ == "__main__":
    main()
