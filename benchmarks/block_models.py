"""The models without positions. Our times include building the model, and any solving."""

from functools import partial

import igraph
import networkit
import numpy as np
from timing import Sampling

import graphdial as gd

MEAN_DEGREE = 20
EXPONENT = 2.5
SWAPS_PER_EDGE = 1


def jobs(edges: int):
    """Yield ``(name, ours, peers)`` for graphs of about ``edges`` edges."""
    n = max(2 * edges // MEAN_DEGREE, 100)
    weights = gd.Pareto(alpha=EXPONENT - 1).upper_quantile((np.arange(n) + 0.5) / n)
    weights = np.random.default_rng(1).permutation(weights * (MEAN_DEGREE / weights.mean()))
    weights = np.minimum(weights, n / 4)
    degrees = np.rint(weights).astype(int)
    degrees[0] += degrees.sum() % 2
    degree_list, weight_list = degrees.tolist(), weights.tolist()
    generators = networkit.generators
    networkit.setNumberOfThreads(1)

    def ours(model, **parameters):
        return Sampling(partial(model, **parameters), n)

    expected_degree_peers = {
        "NetworKit": lambda: generators.ChungLuGenerator(degree_list).generate(),
        "igraph": lambda: igraph.Graph.Chung_Lu(weight_list, loops=False, variant="maxent"),
    }
    yield "HSCM", ours(gd.HSCM, mean_degree=MEAN_DEGREE, exponent=EXPONENT), expected_degree_peers
    yield "soft configuration", ours(gd.SoftConfiguration, degrees=degrees), expected_degree_peers
    yield (
        "soft configuration, all degrees distinct",
        ours(gd.SoftConfiguration, degrees=weights),
        expected_degree_peers,
    )
    yield "Chung-Lu", ours(gd.ChungLu, degrees=weights), expected_degree_peers
    yield (
        "soft configuration, star",
        ours(gd.SoftConfiguration, degrees=[n - 1] + [1] * (n - 1)),
        {},
    )
    yield "dense HSCM", ours(gd.DenseHSCM, alpha=2, density=MEAN_DEGREE / n), {}
    yield "growing HSCM", ours(gd.GrowingHSCM, nu=MEAN_DEGREE), {}
    yield (
        "hypersoft configuration, lognormal",
        ours(gd.HypersoftConfiguration, weights=gd.LogNormal(0, 1), mean_degree=MEAN_DEGREE),
        {},
    )

    p, m = MEAN_DEGREE / (n - 1), n * MEAN_DEGREE // 2
    yield (
        "G(n, p)",
        ours(gd.Gnp, p=p),
        {
            "NetworKit": lambda: generators.ErdosRenyiGenerator(n, p).generate(),
            "igraph": lambda: igraph.Graph.Erdos_Renyi(n, p=p),
        },
    )
    yield "G(n, m)", ours(gd.Gnm, m=m), {"igraph": lambda: igraph.Graph.Erdos_Renyi(n, m=m)}
    yield (
        "monotone graphon",
        ours(gd.WRandom, graphon=lambda u, v: 4 * p * u * v, monotone="increasing"),
        {},
    )

    blocks = p * (0.2 + 0.8 * np.eye(4) * 4)
    sizes = [len(block) for block in np.array_split(range(n), 4)]
    yield (
        "four blocks",
        ours(gd.WRandom, graphon=blocks),
        {"igraph": lambda: igraph.Graph.SBM(blocks.tolist(), sizes)},
    )

    # NetworKit counts attempts where we count successes, so it is asked for less work.
    def networkit_switching():
        return generators.EdgeSwitchingMarkovChainGenerator(
            degree_list, numSwitchesPerEdge=SWAPS_PER_EDGE
        ).generate()

    yield (
        "configuration, one swap an edge",
        ours(gd.Configuration, degrees=degrees, swaps_per_edge=SWAPS_PER_EDGE),
        {"NetworKit": networkit_switching},
    )

    yield from _directed_and_bipartite(ours, degrees, weights)

    graph = gd.HSCM(mean_degree=MEAN_DEGREE, exponent=EXPONENT).sample(n=n, rng=1)
    yield "HSCM estimate", lambda: gd.estimate_hscm(graph), {}


def _directed_and_bipartite(ours, degrees, weights):
    n, generator = len(degrees), np.random.default_rng(2)
    sent, m = degrees // 2, n * MEAN_DEGREE // 2
    arcs = {"out_degrees": sent, "in_degrees": generator.permutation(sent)}
    left = weights[: n // 2]
    sides = {"left_degrees": left.round(), "right_degrees": generator.permutation(left.round())}
    sizes = {"left_nodes": n // 2, "right_nodes": n - n // 2}
    lists = [row.tolist() for row in arcs.values()]
    zeros = [0] * (n // 2)
    across = sides["left_degrees"].tolist() + zeros, zeros + sides["right_degrees"].tolist()

    def expected_degrees(rows):
        return {"igraph": lambda: igraph.Graph.Chung_Lu(*rows, loops=False, variant="maxent")}

    for name, model in ("soft configuration", gd.SoftConfiguration), ("Chung-Lu", gd.ChungLu):
        yield f"directed {name}", ours(model, **arcs), expected_degrees(lists)
        yield f"bipartite {name}", ours(model, **sides), expected_degrees(across)
    tail = {"mean_degree": MEAN_DEGREE / 2, "exponent": EXPONENT}
    yield "directed HSCM", ours(gd.DirectedHSCM, **tail), expected_degrees(lists)
    tail["mean_degree"] = MEAN_DEGREE
    yield "bipartite HSCM", ours(gd.BipartiteHSCM, **tail, **sizes), expected_degrees(across)

    for name, model, key, directed, bipartite in (
        ("G(n, p)", gd.Gnp, "p", m / n / (n - 1), 4 * m / n**2),
        ("G(n, m)", gd.Gnm, "m", m, m),
    ):
        one, other = {key: directed, "directed": True}, {key: bipartite}
        peer = partial(igraph.Graph.Erdos_Renyi, n, **one)
        yield f"directed {name}", ours(model, **one), {"igraph": peer}
        peer = partial(igraph.Graph.Random_Bipartite, *sizes.values(), **other)
        yield f"bipartite {name}", ours(model, **other, **sizes), {"igraph": peer}

    # Solving is quadratic in the distinct degrees, so this job times a model that is solved.
    mutual = np.minimum(*arcs.values()) // 2
    solved = gd.SoftConfiguration(**arcs, mutual_degrees=mutual)
    yield "soft configuration with reciprocity, solved", ours(lambda: solved), {}
