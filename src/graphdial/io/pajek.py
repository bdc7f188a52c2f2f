"""Pajek: ``*Vertices n`` with their labels, then sections of edges or arcs numbered from 1."""

import re

import numpy as np

from graphdial.graph import Graph
from graphdial.io.declared import check_count, declared_nodes, noting
from graphdial.io.matrix import cell_values
from graphdial.io.nodes import as_labels
from graphdial.io.numbered import node_id, read_numbered
from graphdial.io.source import Block, Source
from graphdial.io.table import Dialect
from graphdial.runtime.arrays import Array, Edges

_HEADING = re.compile(rb"\n[ \t]*\*(\w+)([^\n]*)")
_DIALECT = Dialect()


def read(source: Source) -> Graph:
    """Read a file's first network."""
    n, labels, weighted, directed = None, None, False, False
    parts: list[Edges] = []
    for heading, sizes, block in _sections(source.text()):
        line = block.first_line - 1
        if heading not in ("edges", "arcs", "edgeslist", "arcslist", "matrix"):
            if n is not None:
                break
            if heading == "vertices":
                if not (sizes and sizes[0].isdigit()):
                    raise ValueError(f"line {line}: *Vertices needs their number")
                n = declared_nodes(int(sizes[0]))
                labels = _labels(block, n)
            continue
        if n is None:
            raise ValueError(f"line {line}: *Vertices must come before the edges")
        parts.append(_edges(heading, block, n, source.threads))
        first = next(_DIALECT.rows(block), None)
        weighted |= heading in ("edges", "arcs") and first is not None and len(first.fields) > 2
        directed |= heading.startswith("arcs") and first is not None
    if n is None or not parts:
        raise ValueError("it needs *Vertices, then *Edges or *Arcs; the file may be cut short")
    graph = Graph(n, np.concatenate(parts), labels=labels)
    return noting(graph, weights=weighted, direction=directed)


def _sections(text: Block) -> list[tuple[str, list[bytes], Block]]:
    """Return each heading in lower case, the words after it, and the lines below it."""
    before, *pieces = _HEADING.split(b"\n" + text.data)
    sections, line = [], before.count(b"\n")
    for heading, rest, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        sections.append((heading.decode().lower(), rest.split(), Block(body[1:] + b"\n", line + 2)))
        line += 1 + body.count(b"\n")
    return sections


def _labels(block: Block, n: int) -> Array | None:
    rows = _DIALECT.rows(block)
    named = {node_id(line, fields[0], range(1, n + 1)): fields[1:2] for line, fields in rows}
    if not any(named.values()):
        return None
    return as_labels([(named.get(node) or [str(node + 1)])[0] for node in range(n)])


def _edges(heading: str, block: Block, n: int, threads: int | None) -> Edges:
    valid = range(1, n + 1)
    if heading in ("edges", "arcs"):
        return read_numbered(block.pieces(), _DIALECT, [valid, valid], threads)
    if heading == "matrix":
        cells = np.concatenate([np.empty(0), *map(cell_values, _DIALECT.rows(block))])
        check_count("cells in the matrix", n * n, len(cells))
        return np.argwhere(cells.reshape(n, n))
    pairs = [
        (node_id(line, fields[0], valid), node_id(line, neighbour, valid))
        for line, fields in _DIALECT.rows(block)
        for neighbour in fields[1:]
    ]
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)
