"""A second set of weights, for the few nodes that the first leave off their degree.

Around an odd cycle of near-tied scores no weights suit every node, so a few per cent end one edge
high or low. Those errors cancel in most degree distributions, but not in a nearly regular one.
There the high nodes give way, and the low ones are solved again over pairs among themselves.
"""

import numpy as np

from graphdial.engine.solved.weights import Solver
from graphdial.engine.streams import Key, uniforms
from graphdial.runtime.arrays import Edges, Floats, Ints

_HARMLESS_ERROR = 0.012
_HUB_RATIO = 5
_PARTNERS_AHEAD = 6


def spoils_distribution(surplus: Ints, wanted: Ints) -> bool:
    """Tell whether the degrees found are visibly off a distribution that has no hubs."""
    # A hub that gave way would leave more nodes short than near pairs can make up.
    if wanted.max(initial=0) * len(wanted) >= _HUB_RATIO * wanted.sum():
        return False
    size = int(wanted.max(initial=0) + surplus.max(initial=0)) + 1
    gaps = np.bincount(wanted + surplus, minlength=size) - np.bincount(wanted, minlength=size)
    return bool(np.abs(gaps.cumsum()).max() > _HARMLESS_ERROR * len(wanted))


def remainder(key: Key, solver: Solver, places: Floats) -> Edges:
    """Lower the weights until no node is above its degree, and return edges for those below.

    Partners are near in ``places``, less than 1 apart.
    """
    solver.shed()
    short = np.flatnonzero(solver.surplus < 0)
    short = short[places[short].argsort(kind="stable")].astype(np.int32)
    numbers = np.arange(_PARTNERS_AHEAD * len(short), dtype=np.int32)
    first, steps = np.divmod(numbers, _PARTNERS_AHEAD)
    pairs = np.column_stack([first, first + steps + 1])
    pairs = pairs[pairs[:, 1] < len(short)]
    pairs = pairs[(np.ptp(places[short[pairs]], axis=1) < 1) & ~solver.joins(short[pairs])]
    scores = (_PARTNERS_AHEAD * uniforms(key, 0, len(pairs))).astype(np.float32)
    return Solver(pairs, scores, -solver.surplus[short], np.ones(len(short))).solve().edges(short)
