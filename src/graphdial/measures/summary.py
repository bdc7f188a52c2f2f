"""A graph's statistics, by name."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graphdial.io.convert import as_graph
from graphdial.measures.registry import STATISTICS, flattened, named, shown_for
from graphdial.measures.tables import Table, Tabular
from graphdial.runtime.checks import one_of


class Measures(Mapping[str, Any], Tabular):
    """Statistics by name, as a read-only mapping whose keys are attributes too.

    Attributes
    ----------
    undefined : dict
        For each statistic that is NaN, the reason.
    standard_errors : dict
        For each statistic that was estimated from a sample of the edges, its standard error.

    Examples
    --------
    >>> import graphdial as gd
    >>> paw = gd.measure(gd.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)]))
    >>> paw.triangles, paw["transitivity"], paw.undefined
    (1, 0.6, {})
    """

    _values: dict[str, float]
    standard_errors: dict[str, float]

    def __init__(
        self, values: Mapping[str, float], standard_errors: Mapping[str, float] | None = None
    ) -> None:
        vars(self).update(_values=dict(values), standard_errors=dict(standard_errors or {}))

    @property
    def undefined(self) -> dict[str, str]:
        return {name: self._why_undefined(name) for name in self if math.isnan(self[name])}

    def table(self) -> Table:
        notes = [f"{name} is undefined: {reason}" for name, reason in self.undefined.items()]
        if not self.standard_errors:
            return Table(["statistic", "value"], list(self.items()), notes)
        rows = [(name, value, self.standard_errors.get(name)) for name, value in self.items()]
        return Table(["statistic", "value", "standard error"], rows, notes)

    def _why_undefined(self, name: str) -> str:
        if not self["edges"]:
            return f"the graph has no {'edges' if self['nodes'] else 'nodes'}"
        if self.standard_errors.get(name) == math.inf:
            return "no edge was sampled"
        return named(name).undefined

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __getattr__(self, name: str) -> Any:
        # Unpickling looks attributes up before there are any values.
        if name not in vars(self).get("_values", ()):
            raise AttributeError(f"there is no statistic named {name!r} here")
        return self[name]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("measures are read-only")

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Measures({self._values})"


def measure(
    graph: object,
    threads: int | None = None,
    *,
    full: bool = False,
    statistics: Iterable[str] = (),
) -> Measures:
    """Return a graph's size, degrees, clustering and degree mixing, all exact.

    The keys are ``nodes``, ``edges``, ``mean_degree``, ``max_degree``, ``triangles``,
    ``transitivity``, ``clustering``, ``assortativity`` and ``rank_assortativity``, and then those
    that a graph's direction, weights, sides or attributes call for. A statistic that is undefined
    is NaN, with the reason in ``undefined``.

    ``full=True`` adds the tail, components, cores, distances, spectrum and modularity, and
    ``statistics`` adds any others by name. One with several entries has keys like ``motifs[star]``.

    Examples
    --------
    >>> import graphdial as gd
    >>> cycle = gd.measure(gd.Graph(5, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)]))
    >>> cycle.edges, cycle["transitivity"], cycle.assortativity
    (5, 0.0, nan)
    >>> cycle.undefined["assortativity"]
    'every edge end has the same degree'
    """
    graph = as_graph(graph)
    asked = [one_of("a statistic", name, STATISTICS) for name in statistics]
    found: dict[str, float] = {}
    for name in dict.fromkeys([*shown_for(graph, full=full), *asked]):
        found |= flattened(name, STATISTICS[name].of(graph, threads))
    return Measures(found)
