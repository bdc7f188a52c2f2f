"""The statistics that are single numbers, by name."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from graphdial.graph import Graph
from graphdial.io.convert import as_graph
from graphdial.measures.components import components, giant_share
from graphdial.measures.cores import core_numbers
from graphdial.measures.degrees import degrees_of
from graphdial.measures.distances import histogram_mean, surveyed_distances
from graphdial.measures.mixing import assortativity, kendall_assortativity, rank_assortativity
from graphdial.measures.spectrum import spectral_radius
from graphdial.measures.tables import Table, Tabular
from graphdial.measures.tail import fit_tail
from graphdial.measures.triangles import clustering, transitivity, triangles
from graphdial.runtime.arrays import Ints

Statistic = Callable[[Graph, int | None], float]
"""Called with a graph and a number of threads."""

_OF_DEGREES: dict[str, Callable[[Ints], float]] = {
    "nodes": len,
    "edges": lambda degrees: int(degrees.sum()) // 2,
    "mean_degree": lambda degrees: int(degrees.sum()) / len(degrees) if len(degrees) else math.nan,
    "max_degree": lambda degrees: int(degrees.max(initial=0)),
}


def _of_graph(of_degrees: Callable[[Ints], float]) -> Statistic:
    return lambda graph, threads: of_degrees(degrees_of(graph, threads))


_HEADLINE: dict[str, Statistic] = {
    **{name: _of_graph(of_degrees) for name, of_degrees in _OF_DEGREES.items()},
    "triangles": triangles,
    "transitivity": transitivity,
    "clustering": clustering,
    "assortativity": assortativity,
    "rank_assortativity": rank_assortativity,
}
STATISTICS: dict[str, Statistic] = {
    **_HEADLINE,
    "kendall_assortativity": kendall_assortativity,
    "exponent": lambda graph, _: fit_tail(graph).exponent,
    "components": lambda graph, _: int(components(graph).max(initial=-1)) + 1,
    "giant_share": lambda graph, _: giant_share(graph),
    "max_core": lambda graph, threads: int(core_numbers(graph, threads).max(initial=0)),
    "mean_distance": lambda graph, threads: histogram_mean(surveyed_distances(graph, threads)),
    "spectral_radius": spectral_radius,
}

_WHY_UNDEFINED = {
    "transitivity": "no node has two neighbours",
    "assortativity": "every edge end has the same degree",
    "rank_assortativity": "every edge end has the same degree",
    "kendall_assortativity": "every edge end has the same degree",
    "exponent": "there are too few nodes or distinct degrees to fit a tail",
}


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
        return _WHY_UNDEFINED[name]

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


def measure(graph: object, threads: int | None = None, *, full: bool = False) -> Measures:
    """Return a graph's size, degrees, clustering and degree mixing, all exact.

    The keys are ``nodes``, ``edges``, ``mean_degree``, ``max_degree``, ``triangles``,
    ``transitivity``, ``clustering``, ``assortativity`` and ``rank_assortativity``. A statistic
    that is undefined is NaN, with the reason in ``undefined``.

    ``full=True`` adds ``kendall_assortativity``, the tail's ``exponent``, ``components``,
    ``giant_share``, ``max_core``, ``spectral_radius``, and ``mean_distance`` from sampled sources.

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
    wanted = STATISTICS if full else _HEADLINE
    return Measures({name: statistic(graph, threads) for name, statistic in wanted.items()})


def degree_measures(degrees: Ints) -> dict[str, float]:
    """Return the statistics that the degrees alone settle."""
    return {name: of_degrees(degrees) for name, of_degrees in _OF_DEGREES.items()}
