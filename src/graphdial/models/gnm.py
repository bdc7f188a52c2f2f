"""The Erdős–Rényi graph G(n, m)."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from graphdial.engine.batches import Batcher
from graphdial.engine.blocks.draw import JobDraw
from graphdial.engine.draw import Draw
from graphdial.engine.streams import stream_key
from graphdial.models.ensembles import member_seed
from graphdial.models.gnp import Gnp
from graphdial.models.kinds import AlikeNodes
from graphdial.runtime.arrays import Array, Edges, Ints
from graphdial.runtime.checks import whole_number
from graphdial.runtime.compiled import kernel
from graphdial.runtime.progress import tracked
from graphdial.runtime.threads import in_order


@dataclass(frozen=True, kw_only=True)
class Gnm(AlikeNodes):
    """A uniformly random graph with exactly ``m`` edges. Exact, and O(n + m).

    Parameters
    ----------
    m
        The number of edges, or of arcs.
    directed
        Whether to draw arcs, of which a pair may have two.
    left_nodes, right_nodes
        The sizes of a bipartite graph's sides. The left side's ids come first.

    References
    ----------
    Erdős and Rényi, "On random graphs I", Publicationes Mathematicae 6, 290–297 (1959).

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.Gnm(m=2500).sample(n=1000, rng=1).m
    2500
    """

    m: int

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle(m=whole_number("m", self.m))

    def draw(self, n: int, seed: int) -> "_ThinnedDraw":
        pairs = self._pair_count(n)
        whole_number(f"m, among {n:,} nodes,", self.m, at_most=pairs)
        denser = Gnp(
            p=min((self.m + 4 * math.sqrt(self.m)) / max(pairs, 1), 1),
            directed=self.directed,
            left_nodes=self.left_nodes,
            right_nodes=self.right_nodes,
        )
        return _ThinnedDraw(denser, n, self.m, seed)

    def _batcher(self, n: int, seed: int, threads: int | None) -> Batcher:
        denser = self.draw(n, seed).denser.draw(n, seed)

        def together(count: int, seed: int) -> list[Draw]:
            generator, draws = _surplus_generator(seed), list[Draw]()
            for number, drawn in enumerate(denser.siblings(count, seed)):
                if len(drawn.pairs) >= self.m:
                    drawn.pairs = _thinned(drawn.pairs, self.m, generator)
                    draws.append(drawn)
                else:
                    draws.append(self.draw(n, member_seed(seed, number)))
            return draws

        return self._by_size(n, together)


class _ThinnedDraw(Draw):
    """A slightly denser G(n, p), less a uniform choice of its surplus edges.

    Given its count, G(n, p) is uniform, and so is what remains. A stream counts first and draws
    again, so that only the surplus is ever held.
    """

    def __init__(self, denser: Gnp, n: int, m: int, seed: int) -> None:
        self.denser, self.n, self.m, self.seed = denser, n, m, seed
        self.expected_edges, self.directed = m, denser.directed

    def chunks(self, threads: int | None) -> Iterator[Edges]:
        for draw in self._attempts():
            chunks = in_order(draw.ranked_edges, range(draw.job_count), threads)
            count = sum(map(len, tracked("Counting edges", chunks, draw.job_count)))
            if count >= self.m:
                break
        surplus, first = _surplus(count, self.m, _surplus_generator(self.seed)), 0
        for chunk in draw.chunks(threads):
            begin, end = np.searchsorted(surplus, (first, first + len(chunk)))
            yield chunk[: _drop(chunk, surplus[begin:end] - first)]
            first += len(chunk)

    def edges(self, threads: int | None) -> Edges:
        graphs = (draw.edges(threads) for draw in self._attempts())
        edges = next(edges for edges in graphs if len(edges) >= self.m)
        return _thinned(edges, self.m, _surplus_generator(self.seed))

    def marks(self) -> Mapping[str, Array]:
        return {}

    def sides(self) -> Ints | None:
        return self.denser.draw(self.n, 0).sides() if self.denser.bipartite else None

    def _attempts(self) -> Iterator[JobDraw]:
        for attempt in itertools.count():
            yield self.denser.draw(self.n, int(stream_key(self.seed, f"attempt {attempt}")))


def _surplus_generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(stream_key(seed, "surplus"))


def _surplus(count: int, m: int, generator: np.random.Generator) -> Ints:
    return np.sort(generator.choice(count, count - m, replace=False, shuffle=False))


def _thinned(edges: Edges, m: int, generator: np.random.Generator) -> Edges:
    return edges[: _drop(edges, _surplus(len(edges), m, generator))]


@kernel
def _drop(edges: Edges, rows: Ints) -> int:
    """Close up the gaps that some rising rows leave, and return how many rows remain."""
    for gap, row in enumerate(rows):
        stop = rows[gap + 1] if gap + 1 < len(rows) else len(edges)
        for kept in range(np.uint64(row + 1), np.uint64(stop)):
            to = kept - np.uint64(gap + 1)
            edges[to, 0], edges[to, 1] = edges[kept, 0], edges[kept, 1]
    return len(edges) - len(rows)
