"""Adjacency and incidence matrices as delimited text, with or without names on their sides."""

import itertools
import warnings
from collections.abc import Sequence

import numpy as np

from graphdial.graph import Graph
from graphdial.io import table
from graphdial.io.columns import named_ends
from graphdial.io.convert import from_entries
from graphdial.io.declared import noting
from graphdial.io.nodes import as_labels
from graphdial.io.source import Source
from graphdial.io.table import Row, is_number
from graphdial.runtime.arrays import Edges, Floats, Ints

# A table of numbers with this many columns, mostly zeros, is not an edge list with attributes.
_WIDE = 8
_WORDS = {"": 0, "-": 0, "na": 0, "false": 0, "true": 1}


def read(source: Source) -> Graph:
    """Read each cell that is neither empty nor zero as an edge."""
    dialect, first_rows = table.sample(source)
    if not (first_rows := _below_titles(first_rows)):
        raise ValueError("there is no matrix in it")
    column_names, named_rows = _sides(first_rows)
    width = len(column_names) or len(first_rows[0].fields) - named_rows
    blocks = source.blocks(first_rows[0].line + bool(column_names))
    row_names, places, values = [], [], []
    for index, (line, fields) in enumerate(row for block in blocks for row in dialect.rows(block)):
        cells = cell_values(Row(line, fields[named_rows:]))
        if len(cells) != width:
            raise ValueError(f"line {line}: expected {width:,} cells, not {len(cells):,}")
        row_names += fields[:named_rows]
        places.append(index * width + np.flatnonzero(cells))
        values.append(cells[cells != 0])
    if not places:
        raise ValueError("there is no matrix below its header")
    pairs, weights = np.stack(np.divmod(np.concatenate(places), width)).T, np.concatenate(values)
    both_named = row_names and column_names and not _named_by_r(row_names, column_names)
    if both_named and set(row_names).isdisjoint(column_names):
        return noting(two_sided(row_names, column_names, pairs), weights=(weights != 1).any())
    if len(places) != width:
        raise ValueError(
            f"an adjacency matrix must be square, not {len(places):,} by {width:,}; the file may "
            "be cut short. For an edge list, give --format edgelist"
        )
    if both_named:
        pairs[:, 1] = _rows_of_columns(row_names, column_names)[pairs[:, 1]]
    graph = from_entries(width, pairs, weights)
    return graph.replace(labels=as_labels(row_names or column_names))


def looks_like_matrix(rows: Sequence[Row]) -> bool:
    """Tell a matrix from an edge list by its first rows."""
    rows = _below_titles(rows)
    if len(rows) < 3 or len(rows[-1].fields) < 3 or named_ends(rows[0].fields):
        return False
    column_names, named_rows = _sides(rows)
    body = rows[bool(column_names) :]
    cells = [row.fields[named_rows:] for row in body]
    distinct = {cell for row in cells for cell in row}
    width, row_names = len(cells[0]), {row.fields[0] for row in body}
    both_named = column_names and named_rows and len(row_names) == len(body)
    if both_named and row_names <= set(column_names):
        return True
    if not all(map(_is_cell, distinct)):
        return False
    if both_named and not any(map(is_number, row_names)):
        return width >= 3
    zero = {cell for cell in distinct if _value(cell) == 0}
    binary = width >= 3 and all(_value(cell) in (0, 1) for cell in distinct)
    diagonal = {cell for index, row in enumerate(cells) for cell in row[index : index + 1]}
    hollow = len(cells) == width and diagonal <= zero
    zeros = sum(cell in zero for row in cells for cell in row)
    sparse = width >= max(_WIDE, len(cells)) and 2 * zeros > width * len(cells)
    return binary or hollow or sparse


def cell_values(row: Row) -> Floats:
    """Return a row's numbers, an empty cell being zero."""
    distinct = dict.fromkeys(row.fields)
    for cell in distinct:
        if not _is_cell(cell):
            raise ValueError(f"line {row.line}: expected a number, not {cell!r:.40}")
    numbers = {cell: _value(cell) for cell in distinct}
    return np.fromiter(map(numbers.__getitem__, row.fields), float)


def two_sided(rows: Sequence[object], columns: Sequence[object], places: Edges) -> Graph:
    """Return the bipartite graph that joins rows to columns, and warn that it is one."""
    warnings.warn(
        f"the matrix was read as a bipartite graph of its {len(rows):,} rows and "
        f"{len(columns):,} columns",
        stacklevel=4,
    )
    labels = None if isinstance(rows, range) else [*rows, *columns]
    return Graph(len(rows) + len(columns), places + np.array([0, len(rows)]), labels=labels)


def _is_cell(text: str) -> bool:
    return text.lower() in _WORDS or is_number(text)


def _value(cell: str) -> float:
    return float(_WORDS.get(cell.lower(), cell.replace(",", ".")))


def _below_titles(rows: Sequence[Row]) -> list[Row]:
    def is_title(row: Row) -> bool:
        return len(row.fields) < 2 or not (
            (row.fields[0] and _is_cell(row.fields[0])) or any(row.fields[1:])
        )

    return list(itertools.dropwhile(is_title, rows))


def _sides(rows: Sequence[Row]) -> tuple[list[str], bool]:
    """Return the names of the columns, if any, and whether each row starts with its name."""
    first, last = rows[0].fields, rows[-1].fields
    if len(first) == len(last) - 1:
        return first, True
    repeated_down = first[1:3] == [row.fields[0] for row in rows[1:3]] and not is_number(first[0])
    if all(first[1:]) and (repeated_down or not first[0]) and last[0]:
        return first[1:], True
    named_rows = not _is_cell(last[0])
    top = first[named_rows:]
    return [] if all(map(_is_cell, top)) else top, named_rows


def _named_by_r(row_names: Sequence[str], column_names: Sequence[str]) -> bool:
    """Say whether the columns are the rows under R's names for them, such as V1 or X1."""
    return list(column_names) in ([f"{letter}{name}" for name in row_names] for letter in "VX")


def _rows_of_columns(row_names: Sequence[str], column_names: Sequence[str]) -> Ints:
    rows = {name: index for index, name in enumerate(row_names)}
    if len(rows) < len(row_names) or rows.keys() != set(column_names):
        raise ValueError("the matrix's rows and columns must name the same nodes, each once")
    return np.array([rows[name] for name in column_names])
