"""The Erdős–Rényi graph G(n, m)."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from graphdial.engine.blocks.draw import BlockDraw
from graphdial.engine.draw import Draw
from graphdial.engine.streams import stream_key
from graphdial.models.base import Model
from graphdial.models.gnp import Gnp
from graphdial.runtime.arrays import Array, Edges
from graphdial.runtime.checks import whole_number
from graphdial.runtime.progress import tracked
from graphdial.runtime.threads import in_order


@dataclass(frozen=True, kw_only=True)
class Gnm(Model):
    """A uniformly random graph with exactly ``m`` edges. Exact, and O(n + m).

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.Gnm(m=2500).sample(n=1000, rng=1).m
    2500
    """

    m: int

    def __post_init__(self) -> None:
        self._settle(m=whole_number("m", self.m))

    def draw(self, n: int, seed: int) -> Draw:
        whole_number(f"m, among {n:,} nodes,", self.m, at_most=math.comb(n, 2))
        return _ThinnedDraw(n, self.m, seed)


class _ThinnedDraw(Draw):
    """A slightly denser G(n, p), less a uniform choice of its surplus edges.

    Given its count, G(n, p) is uniform, and so is what remains. Counting first and drawing again
    means that only the surplus is ever held.
    """

    def __init__(self, n: int, m: int, seed: int) -> None:
        self.n, self.m, self.seed, self.expected_edges = n, m, seed, m

    def chunks(self, threads: int | None) -> Iterator[Edges]:
        denser, count = next(found for found in self._denser(threads) if found[1] >= self.m)
        generator = np.random.default_rng(stream_key(self.seed, "surplus"))
        surplus = np.sort(generator.choice(count, count - self.m, replace=False))
        first = 0
        for chunk in denser.chunks(threads):
            begin, end = np.searchsorted(surplus, (first, first + len(chunk)))
            kept = np.ones(len(chunk), bool)
            kept[surplus[begin:end] - first] = False
            yield chunk.compress(kept, axis=0)
            first += len(chunk)

    def marks(self) -> Mapping[str, Array]:
        return {}

    def _denser(self, threads: int | None) -> Iterator[tuple[BlockDraw, int]]:
        aim = self.m + 4 * math.sqrt(self.m)
        model = Gnp(p=min(aim / max(math.comb(self.n, 2), 1), 1))
        for attempt in itertools.count():
            draw = model.draw(self.n, int(stream_key(self.seed, f"attempt {attempt}")))
            chunks = in_order(draw.ranked_edges, range(draw.job_count), threads)
            yield draw, sum(map(len, tracked("Counting edges", chunks, draw.job_count)))
