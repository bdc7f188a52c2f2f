"""How a group's edges are shared among pairs of types."""

import numpy as np

from graphdial.runtime.arrays import Floats
from graphdial.runtime.compiled import formula, kernel

_CLOSE_ENOUGH = 0.002
_LEAST_SLOPE = 0.4
"""Where a type is joined to nearly all that it can be, Newton's step would be far too long."""


@formula
def quota(affinity: Floats, sizes: Floats, pulls: Floats, one: int, other: int) -> float:
    """Return how many members of the type ``other`` a member of the type ``one`` joins.

    This is the soft configuration model over types, with the odds multiplied by their affinity.
    """
    odds = affinity[one, other] * pulls[one] * pulls[other]
    return float(max(sizes[other] - (one == other), 0.0) * odds / (1 + odds))


@formula
def balance(
    affinity: Floats, sizes: Floats, stubs: Floats, pulls: Floats, first: int, last: int, most: int
) -> None:
    """Move the ``pulls`` of a run of types, up to ``most`` times, until quotas match ``stubs``."""
    for _ in range(most):
        worst = 0.0
        for one in range(first, last):
            if not sizes[one]:
                continue
            total, slope = 1e-300, 0.0
            for other in range(first, last):
                edges = quota(affinity, sizes, pulls, one, other)
                total += edges
                slope += edges * (1 - edges / max(sizes[other], 1.0)) * (1 + (one == other))
            ratio = min(max(stubs[one] / sizes[one] / total, 1e-3), 1e3)
            step = np.exp(np.log(ratio) / max(slope / total, _LEAST_SLOPE))
            pulls[one] = min(max(pulls[one] * step, 1e-40), 1e40)
            worst = max(worst, abs(ratio - 1))
        if worst < _CLOSE_ENOUGH:
            break


def edges_between(affinity: Floats, sizes: Floats, stubs: Floats, pulls: Floats) -> Floats:
    """Return the ends that each type sends to each other in one group, starting from ``pulls``."""
    ends = np.empty_like(affinity)
    _fill_ends(affinity, sizes, stubs, pulls, ends)
    return ends


@kernel
def _fill_ends(affinity: Floats, sizes: Floats, stubs: Floats, pulls: Floats, ends: Floats) -> None:
    balance(affinity, sizes, stubs, pulls, 0, len(sizes), 400)
    for one in range(len(sizes)):
        for other in range(len(sizes)):
            ends[one, other] = sizes[one] * quota(affinity, sizes, pulls, one, other)
