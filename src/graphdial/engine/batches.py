"""Small graphs drawn many at a time, so that each does not pay for planning and for Python."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from graphdial.engine.draw import Draw
from graphdial.engine.sorting import stable_order
from graphdial.runtime.arrays import Array, Edges, Ints

Batcher: TypeAlias = Callable[[int, int], Sequence[Draw]]
"""Given a count and a seed, returns that many independent draws of one model and size."""

Marks: TypeAlias = Callable[[], Mapping[str, Array]]


class FinishedDraw(Draw):
    """A draw whose edges are already there."""

    def __init__(
        self, n: int, pairs: Edges, marks: Marks, directed: bool = False, sides: Ints | None = None
    ) -> None:
        self.n, self.expected_edges, self.directed = n, len(pairs), directed
        self.pairs, self._marks, self._sides = pairs, marks, sides

    def chunks(self, threads: int | None) -> Iterator[Edges]:
        yield self.pairs

    def edges(self, threads: int | None) -> Edges:
        return self.pairs

    def marks(self) -> Mapping[str, Array]:
        return self._marks()

    def sides(self) -> Ints | None:
        return self._sides


def split(union: Draw, count: int, sides: Ints | None = None) -> list[FinishedDraw]:
    """Draw graphs that lie side by side, each on a run of ids, and return them one by one."""
    n, pairs = union.n // count, union.edges(1)
    order, starts = stable_order(pairs[:, 0] // n, count)
    pairs, ends = pairs.take(order, axis=0), starts.tolist()
    return [
        FinishedDraw(
            n, pairs[ends[k] : ends[k + 1]] - np.int32(k * n), marks, union.directed, sides
        )
        for k, marks in enumerate(split_marks(union.marks, n, count))
    ]


def split_marks(marks: Marks, n: int, count: int) -> list[Marks]:
    """Share out the marks of ``count`` runs of ``n`` nodes, finding them once if at all."""
    found = functools.cache(marks)

    def share(first: int) -> dict[str, Array]:
        return {name: values[first : first + n].copy() for name, values in found().items()}

    return [functools.partial(share, k * n) for k in range(count)]
