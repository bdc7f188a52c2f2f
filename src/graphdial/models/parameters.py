"""Checks that the models share."""

from dataclasses import fields
from typing import Any

import numpy as np

LARGEST_ALPHA = 1000
RATE_DOMAIN = {"at_least": 1e-30, "at_most": 1e30}
"""Bounds on a mean degree, wide enough for any use and narrow enough that nothing overflows."""


def require_one(**alternatives: Any) -> tuple[str, Any]:
    """Return the name and value of the only alternative that is not None."""
    given = [(name, value) for name, value in alternatives.items() if value is not None]
    if len(given) != 1:
        found = " and ".join(name for name, _ in given) or "none"
        raise ValueError(f"give exactly one of {' or '.join(alternatives)}, not {found}")
    return given[0]


def density_for(mean_degree: float, n: int, *, may_be_complete: bool = False) -> float:
    """Return the share of pairs that gives ``n`` nodes this mean degree; 0 if there is no pair."""
    if n < 2:
        return 0.0
    if mean_degree > n - 1 or (mean_degree == n - 1 and not may_be_complete):
        bound = "at most" if may_be_complete else "below the maximum,"
        raise ValueError(
            f"the mean degree of {n:,} nodes must be {bound} {n - 1:,}, not {mean_degree:,.10g}"
        )
    return mean_degree / (n - 1)


def same_fields(model: Any, other: object) -> bool:
    """Compare two dataclasses whose fields may be arrays."""
    names = [field.name for field in fields(model)]
    return type(other) is type(model) and all(
        np.array_equal(getattr(model, name), getattr(other, name)) for name in names
    )
