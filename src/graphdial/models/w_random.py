"""W-random graphs, from any graphon."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from graphdial.engine.batches import Batcher
from graphdial.engine.blocks.draw import BlockDraw
from graphdial.engine.blocks.nodes import RandomNodes
from graphdial.engine.blocks.plan import BlockList, Blocks
from graphdial.models.base import Model
from graphdial.models.block_model import BlockModel
from graphdial.runtime.arrays import Floats
from graphdial.runtime.checks import one_of, real_number

_PROBES = (np.arange(64) + 0.5) / 64
_ROUNDING = 1e-9


@dataclass(frozen=True, kw_only=True)
class WRandom(BlockModel):
    """Nodes uniform on [0, 1], each pair joined independently with probability ``graphon(u, v)``.

    Sampling is exact. It costs O(n + m) for a monotone function, O(n + m + k²) for a k × k matrix,
    and otherwise about ``at_most`` × n² / 2 evaluations.

    Parameters
    ----------
    graphon
        A symmetric function of two NumPy arrays, element by element, which several threads may call
        at once. Or a symmetric matrix, read as a step function on equal intervals: a stochastic
        block model. Only a matrix can be saved to a model file.
    monotone
        ``"increasing"`` or ``"decreasing"``, if the function is so in each argument. This is
        spot-checked and then trusted.
    at_most
        A bound on the graphon.

    References
    ----------
    Lovász and Szegedy, "Limits of dense graph sequences", Journal of Combinatorial Theory B 96,
    933–957 (2006).

    Examples
    --------
    >>> import graphdial as gd
    >>> model = gd.WRandom(graphon=lambda u, v: u * v / 500, monotone="increasing")
    >>> round(model.sample(n=20_000, rng=1).degrees.mean())
    10
    >>> two_cliques = gd.WRandom(graphon=[[1, 0], [0, 1]]).sample(n=50, rng=1)
    >>> gd.transitivity(two_cliques)
    1.0
    """

    graphon: Callable[[Floats, Floats], ArrayLike] | ArrayLike
    monotone: Literal["increasing", "decreasing"] | None = None
    at_most: float = 1.0

    def __post_init__(self) -> None:
        one_of("monotone", self.monotone, ("increasing", "decreasing", None))
        self._settle(at_most=real_number("at_most", self.at_most, at_least=0, at_most=1))
        if callable(self.graphon):
            u, v = np.meshgrid(_PROBES, _PROBES)
            table = self._rule(u.ravel(), v.ravel()).reshape(u.shape)
            if self.monotone:
                self._require_falling(table[:-1], table[1:])
        else:
            table = np.asarray(self.graphon)
            if (
                table.dtype.kind not in "biuf"
                or table.ndim != 2
                or not 0 < len(table) == len(table.T)
            ):
                raise ValueError(
                    f"graphon must be a function or a square matrix, not {self.graphon!r:.80}"
                )
            table = self._in_range(table.astype(float))
            self._settle(graphon=tuple(map(tuple, table.tolist())))
        if (gap := np.abs(table - table.T).max()) > _ROUNDING * table.max():
            raise ValueError(f"graphon must be symmetric, but differs from its mirror by {gap:g}")

    def draw(self, n: int, seed: int) -> BlockDraw:
        if not callable(self.graphon):
            nodes = RandomNodes.draw(n, seed, np.asarray, self._step_ends)
            return BlockDraw(nodes, self._step_rule, seed, _name_marks)
        if self.monotone:
            nodes = RandomNodes.draw(n, seed, np.asarray)
            plan = Blocks.for_falling_rule(nodes, self._rule)
            self._require_falling(plan.ceiling, plan.floor)
        else:
            nodes = RandomNodes.draw(n, seed, np.asarray, cuts=np.ones(1))
            plan = Blocks.from_bounds(BlockList.of(nodes), 0.0, self.at_most)
        return BlockDraw(nodes, self._rule, seed, self._name_oriented_marks, plan)

    def _batcher(self, n: int, seed: int, threads: int | None) -> Batcher:
        has_bounds = self.monotone or not callable(self.graphon)
        return (BlockModel if has_bounds else Model)._batcher(self, n, seed, threads)

    def _oriented(self, marks: Floats) -> Floats:
        # The sampler wants a rule that falls as marks grow.
        return 1 - marks if self.monotone == "increasing" else marks

    def _name_oriented_marks(self, marks: Floats) -> dict[str, Floats]:
        return _name_marks(self._oriented(marks))

    def _rule(self, x: Floats, y: Floats) -> Floats:
        function: Any = self.graphon
        values = np.asarray(function(self._oriented(x), self._oriented(y)), dtype=float)
        return self._in_range(np.broadcast_to(values, x.shape).copy())

    def _step_rule(self, x: Floats, y: Floats) -> Floats:
        rows, columns = (np.searchsorted(self._step_ends, marks, side="right") for marks in (x, y))
        return self._matrix[rows, columns]

    @cached_property
    def _matrix(self) -> Floats:
        return np.array(self.graphon)

    @cached_property
    def _step_ends(self) -> Floats:
        return np.linspace(0, 1, len(self._matrix) + 1)[1:]

    def _in_range(self, values: Floats) -> Floats:
        for extreme in (values.min(initial=0), values.max(initial=0)):
            real_number("each value of the graphon", extreme, at_least=0, at_most=self.at_most)
        return values

    def _require_falling(self, before: Floats, after: Floats) -> None:
        if np.any(after > before * (1 + _ROUNDING)):
            raise ValueError(f"the graphon is not {self.monotone} in each argument")


def _name_marks(marks: Floats) -> dict[str, Floats]:
    return {"quantile": marks}
