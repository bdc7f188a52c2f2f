"""Models that also come directed or bipartite."""

import math
from abc import abstractmethod
from dataclasses import dataclass

from graphdial.models.base import MOST_NODES, Model
from graphdial.runtime.checks import one_of, whole_number


class OfAnyKind(Model):
    """A model whose graphs may have direction or two sides, and are then drawn on the CPU."""

    directed: bool

    @property
    @abstractmethod
    def bipartite(self) -> bool:
        """Whether the graphs have two sides."""

    def check_device(self, device: str) -> None:
        if device == "cuda" and (self.directed or self.bipartite):
            kind = "directed" if self.directed else "bipartite"
            raise ValueError(f"a {kind} {type(self).__name__} has no CUDA path; draw it on the CPU")
        super().check_device(device)


@dataclass(frozen=True, kw_only=True)
class AlikeNodes(OfAnyKind):
    """A model in which any two nodes that may be joined are as likely to be as any others."""

    directed: bool = False
    left_nodes: int | None = None
    right_nodes: int | None = None

    def __post_init__(self) -> None:
        self._settle(directed=bool(one_of("directed", self.directed, (True, False))))
        if (self.left_nodes, self.right_nodes) != (None, None):
            if self.directed:
                raise ValueError("the graph can be directed or have two sides, not both")
            self._settle(**checked_side_sizes(self.left_nodes, self.right_nodes))

    @property
    def bipartite(self) -> bool:
        return self.left_nodes is not None

    def size(self, n: int | None) -> int:
        if self.left_nodes is None or self.right_nodes is None:
            return super().size(n)
        return size_of_sides(self.left_nodes, self.right_nodes, n)

    def _pair_count(self, n: int) -> int:
        """Return the number of edges, or of arcs, in the complete graph."""
        if self.left_nodes is None or self.right_nodes is None:
            return math.comb(n, 2) * (1 + self.directed)
        return self.left_nodes * self.right_nodes


def checked_side_sizes(left_nodes: int | None, right_nodes: int | None) -> dict[str, int]:
    """Return the sizes of a bipartite graph's sides, by name."""
    if left_nodes is None or right_nodes is None:
        raise ValueError("a bipartite graph needs both left_nodes and right_nodes")
    sizes = {"left_nodes": left_nodes, "right_nodes": right_nodes}
    return {
        name: whole_number(name, size, at_least=1, at_most=MOST_NODES // 2)
        for name, size in sizes.items()
    }


def size_of_sides(left_nodes: int, right_nodes: int, n: int | None) -> int:
    """Return the number of nodes on both sides, which ``n`` must be if it is given."""
    if n is not None and whole_number("the number of nodes", n) != left_nodes + right_nodes:
        raise ValueError(
            f"the sides have {left_nodes:,} and {right_nodes:,} nodes, so the number of nodes "
            f"must be {left_nodes + right_nodes:,} or left out, not {n:,}"
        )
    return left_nodes + right_nodes


def side_density(mean_degree: float, right_nodes: int, *, may_be_complete: bool = False) -> float:
    """Return the share of pairs across the sides that gives the left side this mean degree."""
    if mean_degree > right_nodes or (mean_degree == right_nodes and not may_be_complete):
        raise ValueError(
            f"the left side's mean degree must be {'at most' if may_be_complete else 'below'} the "
            f"{right_nodes:,} right nodes, not {mean_degree:,.10g}"
        )
    return mean_degree / right_nodes
