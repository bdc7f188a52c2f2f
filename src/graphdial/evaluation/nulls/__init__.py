"""Null models: the graphs that a test sets beside the observed one."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from graphdial.evaluation.nulls import modelled, switched
from graphdial.evaluation.nulls.base import Null
from graphdial.graph import Graph
from graphdial.models.base import Model
from graphdial.runtime.checks import one_of

__all__ = ["NULLS", "Null", "null_for"]

_SWITCHED: dict[str, Callable[[Graph], Null]] = {
    "configuration": switched.configuration,
    "soft-configuration": switched.soft_configuration,
    "reciprocal": switched.reciprocal,
    "joint-degree": switched.joint_degree,
    "clustering": switched.clustering,
    "strength": switched.strength,
}
_FITTED = {"hscm": modelled.hscm, "tuned": modelled.tuned}
NULLS = (*_SWITCHED, "block", *_FITTED)


def null_for(
    graph: Graph, null: str | Model, by: str | ArrayLike | None, threads: int | None
) -> Null:
    """Return a named null, or that of a given model."""
    if not isinstance(null, Model) and one_of("a null that is not a model", null, NULLS) == "block":
        return switched.block(graph, by)
    if by is not None:
        raise ValueError("only the block null takes a column (--by COLUMN, or by=)")
    if isinstance(null, Model):
        return modelled.Given(graph, null, threads)
    return _FITTED[null](graph, threads) if null in _FITTED else _SWITCHED[null](graph)
