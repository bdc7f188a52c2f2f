"""Formats that declare each node and each edge as a record: GraphML, GEXF and GML."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from graphdial.graph import Graph
from graphdial.io import arrow
from graphdial.io.declared import noting
from graphdial.io.nodes import as_labels, compact, graph_from_names


@dataclass
class Records:
    """The nodes and edges met so far. ``nodes`` has each id's label, if it has one."""

    nodes: dict[str, str | None] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    runs: list[tuple[arrow.Column, arrow.Column]] = field(default_factory=list)
    """More sources and targets, which came in bulk."""
    weights: bool = False
    direction: bool = False

    def add_node(self, attributes: Mapping[str, str]) -> None:
        """Add a node that has an ``id`` and perhaps a ``label``."""
        if "id" not in attributes:
            raise ValueError("a node has no id")
        self.nodes[attributes["id"]] = attributes.get("label")

    def add_edge(self, attributes: Mapping[str, str]) -> None:
        """Add an edge that has a ``source`` and a ``target``."""
        try:
            self.sources.append(attributes["source"])
            self.targets.append(attributes["target"])
        except KeyError as missing:
            raise ValueError(f"an edge has no {missing.args[0]}") from None
        if "weight" in attributes or "value" in attributes:
            self.weights = True

    def graph(self) -> Graph:
        """Return the graph, under the nodes' labels if all have one, and otherwise their ids."""
        listed = arrow.from_strings(self.sources), arrow.from_strings(self.targets)
        sources, targets = ([*map(compact, end)] for end in zip(listed, *self.runs, strict=True))
        graph = graph_from_names(sources, targets, [compact(arrow.from_strings([*self.nodes]))])
        ids = range(graph.n) if graph.labels is None else graph.labels.tolist()
        labels = [label for node in ids if (label := self.nodes.get(str(node)))]
        # Repeated labels would merge nodes in every library and format that goes by name.
        if len(set(labels)) == graph.n:
            graph = graph.replace(labels=as_labels(labels))
        return noting(graph, weights=self.weights, direction=self.direction)
