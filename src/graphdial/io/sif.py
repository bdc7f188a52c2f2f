"""Cytoscape's SIF: on each line a node, a kind of interaction, and any number of other nodes."""

from graphdial.graph import Graph
from graphdial.io import arrow
from graphdial.io.declared import noting
from graphdial.io.nodes import compact, graph_from_names
from graphdial.io.source import Source
from graphdial.io.table import BLANKS, Dialect


def read(source: Source) -> Graph:
    """Read a SIF file. If it has any tab, only tabs separate its fields."""
    dialect = Dialect("\t" if b"\t" in source.head.data else BLANKS, ("#",))
    sources: list[str] = []
    targets: list[str] = []
    isolated: list[str] = []
    for block in source.blocks():
        for line, fields in dialect.rows(block):
            node, *rest = filter(None, fields)
            if len(rest) == 1:
                raise ValueError(f"line {line}: the interaction {rest[0]!r:.40} has no second node")
            if not rest:
                isolated.append(node)
            sources += [node] * (len(rest) - 1)
            targets += rest[1:]
    if not sources and not isolated:
        raise ValueError("there are no nodes in it")
    columns = ([compact(arrow.from_strings(names))] for names in (sources, targets, isolated))
    return noting(graph_from_names(*columns), weights=bool(sources))
