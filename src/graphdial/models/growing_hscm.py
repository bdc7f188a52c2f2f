"""The growing, projective hypersoft configuration model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from graphdial.engine.blocks.draw import BlockDraw
from graphdial.engine.blocks.nodes import GivenNodes
from graphdial.engine.streams import stream_key, uniforms
from graphdial.models.base import Model
from graphdial.models.parameters import RATE_DOMAIN
from graphdial.runtime.arrays import Floats
from graphdial.runtime.checks import one_of, real_number
from graphdial.runtime.memory import require_memory
from graphdial.theory.fermi_dirac import fermi_dirac

# Classes must not depend on n, or neither would the edges among the early nodes.
_CLASS_STARTS = np.unique((2 ** np.arange(0, 41, 1 / 6)).astype(np.int64) - 1)
_BYTES_A_NODE = 24


@dataclass(frozen=True, kw_only=True)
class GrowingHSCM(Model):
    """The `HSCM` of exponent 3, grown one node at a time.

    Node i, counted from 0, arrives at time t_i, takes the coordinate x_i = ½ log(4 t_i / ν), and
    joins each earlier node j with probability 1 / (1 + exp(x_i + x_j)). With one seed, the graph on
    n′ nodes is exactly the subgraph on the first n′ nodes of any larger one. The cost is O(n + m).

    Parameters
    ----------
    nu
        The mean degree as n → ∞.
    arrivals
        ``"poisson"`` makes the times a Poisson process of rate 1; the graph is then exactly the
        static model with a random radius. ``"simple"`` draws t_i uniformly between i and i + 1,
        which agrees with the static model as n grows.

    References
    ----------
    Section 1.5 of the paper that `HSCM` cites.

    Examples
    --------
    >>> import graphdial as gd
    >>> model = gd.GrowingHSCM(nu=10)
    >>> early, late = model.sample(n=100, rng=1), model.sample(n=1000, rng=1)
    >>> early.m == int((late.edges.max(axis=1) < 100).sum())
    True
    """

    devices = ("cpu", "cuda")

    nu: float
    arrivals: Literal["poisson", "simple"] = "poisson"

    def __post_init__(self) -> None:
        self._settle(nu=real_number("nu", self.nu, **RATE_DOMAIN))
        one_of("arrivals", self.arrivals, ("poisson", "simple"))

    def draw(self, n: int, seed: int) -> BlockDraw:
        require_memory(_BYTES_A_NODE * n, f"growing a graph of {n:,} nodes")
        draws = uniforms(stream_key(seed, "arrivals"), 0, n)
        times = np.cumsum(-np.log(draws)) if self.arrivals == "poisson" else np.arange(n) + draws
        starts = np.append(_CLASS_STARTS[: np.searchsorted(_CLASS_STARTS, n)], n)
        nodes = GivenNodes.in_order(np.log(4 / self.nu * times) / 2, starts)
        return BlockDraw(nodes, fermi_dirac, seed, _name_marks)


def _name_marks(coordinates: Floats) -> dict[str, Floats]:
    return {"coordinate": coordinates}
