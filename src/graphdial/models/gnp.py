"""The Erdős–Rényi graph G(n, p)."""

from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np

from graphdial.engine.blocks.draw import BlockDraw
from graphdial.engine.blocks.nodes import RandomNodes
from graphdial.models.base import Model
from graphdial.models.parameters import density_for, require_one
from graphdial.runtime.arrays import Floats
from graphdial.runtime.checks import real_number


@dataclass(frozen=True, kw_only=True)
class Gnp(Model):
    """Every pair joined independently with the same probability. Exact, and O(n + m).

    Parameters
    ----------
    p, mean_degree
        Give one. A mean degree sets p to ``mean_degree / (n − 1)`` at whatever size is sampled.

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.Gnp(p=1).sample(n=5).m
    10
    >>> round(gd.Gnp(mean_degree=8).sample(n=10_000, rng=1).degrees.mean())
    8
    """

    devices = ("cpu", "cuda")

    p: float | None = None
    mean_degree: float | None = None

    def __post_init__(self) -> None:
        name, value = require_one(p=self.p, mean_degree=self.mean_degree)
        most = 1 if name == "p" else None
        self._settle(**{name: real_number(name, value, at_least=0, at_most=most)})

    def draw(self, n: int, seed: int) -> BlockDraw:
        p = self.p
        if p is None:
            p = density_for(cast(float, self.mean_degree), n, may_be_complete=True)
        nodes = RandomNodes.draw(n, seed, np.zeros_like, cuts=np.ones(1))
        return BlockDraw(nodes, partial(_constant, p), seed)


def _constant(p: float, x: Floats, y: Floats) -> Floats:
    return np.full_like(x, p)
