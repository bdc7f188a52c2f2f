"""All that a private twin knows of its network."""

import warnings
from typing import Any

from graphdial.fitting.privacy.curator import Curator
from graphdial.fitting.privacy.estimates import degree_counts, figures
from graphdial.fitting.privacy.noise import require_opendp
from graphdial.graph import Graph
from graphdial.io.convert import as_graph
from graphdial.runtime.arrays import Ints
from graphdial.runtime.checks import real_number, whole_number

LEAST_EPSILON = 0.001
"""The noise invents nodes and edges, and below this it could invent more than memory holds."""


def check_request(epsilon: float, public_nodes: int | None) -> None:
    """Refuse what can be refused before a graph is read."""
    real_number("epsilon", epsilon, at_least=LEAST_EPSILON)
    if public_nodes is not None:
        whole_number("the public number of nodes", public_nodes, at_most=2**40)
    require_opendp()


def released(
    graph: object, epsilon: float, public_nodes: int | None, threads: int | None
) -> tuple[Ints, dict[str, Any]]:
    """Return how many nodes have each degree from 0, and the figures, with ε-differential privacy.

    The graph's own number of nodes is never used. It is often the number of names in an edge list,
    or the largest id plus 1, which one edge can change by any amount.
    """
    check_request(epsilon, public_nodes)
    curator = Curator(_plain(graph), float(epsilon), threads)
    counts = degree_counts(curator.degrees(), None if public_nodes is None else int(public_nodes))
    return counts, figures(curator, counts, float(epsilon))


def _plain(graph: object) -> Graph:
    """Return the graph, unless it carries something that the guarantee does not cover."""
    # The warning would count the loops and repeats.
    with warnings.catch_warnings(action="ignore"):
        real = as_graph(graph)
    carried = [
        (name, advice)
        for name, is_carried, advice in (
            ("directions", real.directed, ("--undirected", "directed=False")),
            ("weights", real.weights is not None, ("--unweighted", "weight=False")),
            ("sides", real.sides is not None, ("--no-bipartite", "bipartite=False")),
            ("node attributes", bool(real.attributes), ('--keep ""', "keep=[]")),
        )
        if is_carried
    ]
    if carried:
        names, advice = zip(*carried, strict=True)
        options, arguments = zip(*advice, strict=True)
        raise ValueError(
            f"a private twin cannot keep {' or '.join(names)}; to leave them out, give "
            f"{' '.join(options)} (in Python, {', '.join(arguments)} to read or as_graph)"
        )
    return real
