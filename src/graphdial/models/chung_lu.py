"""The Chung-Lu model."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from graphdial.engine.blocks.draw import BlockDraw, JobDraw
from graphdial.engine.blocks.dyads import DyadDraw, Dyads
from graphdial.engine.blocks.nodes import RankedNodes
from graphdial.engine.blocks.plan import Blocks, Probability
from graphdial.models.block_model import BlockModel
from graphdial.models.given_degrees import DegreeModel
from graphdial.runtime.arrays import Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class ChungLu(DegreeModel, BlockModel):
    """Pairs joined independently with probability min(1, k_i k_j / Σk).

    Sampling is exact and costs O(n + m). Node i's expected degree falls short of k_i by k_i² / Σk,
    for want of a loop, and by more wherever the product passes 1, as it does for hubs.
    `SoftConfiguration` has neither fault. In a directed or bipartite graph, Σk is over one end.

    Parameters
    ----------
    degrees
        The weights k, one a node, each at least 0.
    sides
        With ``degrees``, 0 or 1 for each node of a bipartite graph.
    left_degrees, right_degrees
        In place of ``degrees``, for a bipartite graph whose left ids come first.
    out_degrees, in_degrees
        In place of ``degrees``, for a directed graph.

    References
    ----------
    Chung and Lu, "Connected components in random graphs with given expected degree sequences",
    Annals of Combinatorics 6, 125–145 (2002).

    Examples
    --------
    >>> import graphdial as gd
    >>> graph = gd.ChungLu(degrees=[10] * 10_000).sample(rng=1)
    >>> round(2 * graph.m / graph.n)
    10
    """

    devices = ("cpu", "cuda")

    def draw(self, n: int, seed: int) -> JobDraw:
        if self.directed:
            weights = dict(zip(("out_weight", "in_weight"), self._by_end, strict=True))
            return DyadDraw(self._dyads, seed, weights.copy)
        nodes, rule, plan = self._blocks
        return BlockDraw(nodes, rule, seed, _name_marks, plan)

    @property
    def _total(self) -> float:
        return float(self._by_end[0].sum()) or 1.0

    @cached_property
    def _blocks(self) -> tuple[RankedNodes, Probability, Blocks]:
        # The sampler wants a rule that falls as marks grow, and negation leaves products alone.
        nodes, rule = self._classified(-self.degrees), partial(_capped_product, self._total)
        return nodes, rule, Blocks.for_falling_rule(nodes, rule)

    @cached_property
    def _dyads(self) -> Dyads:
        with np.errstate(divide="ignore"):
            marks = math.log(self._total) / 2 - np.log(self._by_end)
        return Dyads.classify(marks, self._total, capped=True)


def _capped_product(total: float, x: Floats, y: Floats) -> Floats:
    return np.minimum(x / total * y, 1)


def _name_marks(marks: Floats) -> dict[str, Floats]:
    return {"weight": -marks}
