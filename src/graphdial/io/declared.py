"""What an input says of itself: its size, weights and direction."""

from graphdial.graph import Dropped, Graph
from graphdial.runtime.checks import whole_number
from graphdial.runtime.memory import require_memory

_BYTES_PER_NODE = 16
_BYTES_PER_EDGE = 24


def declared_nodes(count: object) -> int:
    """Return the number of nodes that a header claims, unless memory cannot hold so many."""
    n = whole_number("the number of nodes", count, at_most=2**63 - 1)
    require_memory(_BYTES_PER_NODE * n, f"a graph of {n:,} nodes")
    return n


def declared_edges(m: int) -> None:
    """Refuse a file that has more edges than memory can hold while they are read."""
    require_memory(_BYTES_PER_EDGE * m, f"reading {m:,} edges")


def check_count(things: str, promised: int, found: int) -> None:
    """Refuse a file that holds more or fewer ``things`` than its header says."""
    if found != promised:
        hint = "; the file may be cut short" if found < promised else ""
        raise ValueError(
            f"the header promises {promised:,} {things}, and there are {found:,}{hint}"
        )


def noting(
    graph: Graph, *, weights: object = False, direction: object = False, mirrored: bool = False
) -> Graph:
    """Record that the input had weights or direction, and return the graph.

    A ``mirrored`` input lists an edge from both of its ends, which is not a repeat.
    """
    repeats = max(graph.dropped.repeats - graph.m, 0) if mirrored else graph.dropped.repeats
    dropped = Dropped(graph.dropped.loops, repeats, bool(weights), bool(direction))
    return graph.replace(dropped=dropped)
