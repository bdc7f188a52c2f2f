"""Turn a table of people, and a survey's contact matrix, into a `Population`."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphdial.io.contacts import read_contact_matrix
from graphdial.io.node_table import read_node_table
from graphdial.models.tuned.population import MOST_SEGMENTS, Column, Population
from graphdial.runtime.arrays import Array, Floats, Ints

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_UNEVEN = 0.005
"""Balancing that moves an entry by a smaller share than this is not worth a notice."""


def population_of(
    attributes: Any, within: str | None, cliques: bool, mixing_matrix: Mapping[str, Any] | None
) -> Population:
    """Read the table, and number the values of the columns that shape the graph."""
    table, found = read_node_table(attributes), dict[str, Any]()
    if within is not None:
        found["groups"] = _numbered(column_named(table.columns, within))[1]
    if mixing_matrix is not None:
        if not isinstance(mixing_matrix, Mapping) or len(mixing_matrix) != 1:
            raise ValueError("mixing_matrix must map the name of one column to its matrix")
        ((name, source),) = mixing_matrix.items()
        matrix = read_contact_matrix(source)
        values, numbers = _numbered(column_named(table.columns, name))
        names, rows = _rows_of(name, values, matrix.names, len(matrix.values))
        found["segments"] = segments = np.append(rows, -1)[numbers]
        counted = segments[(segments >= 0) & (found.get("groups", segments) >= 0)]
        found["contacts"] = _balanced(
            name, names, matrix.values, np.bincount(counted, minlength=len(names))
        )
    if cliques and within is None:
        raise ValueError("cliques has no meaning without within")
    columns = tuple(Column(name=name, values=values) for name, values in table.columns.items())
    return Population(n=table.n, names=table.labels, columns=columns, cliques=cliques, **found)


def column_named(columns: Mapping[str, Any], name: str) -> Array:
    """Return a column of one value a row, whatever the case of its name."""
    matches = [name] if name in columns else [x for x in columns if x.casefold() == name.casefold()]
    if len(matches) != 1 or columns[matches[0]].ndim != 1:
        raise ValueError(f"the table has no column {name!r}; it has {', '.join(columns) or 'none'}")
    return np.asarray(columns[matches[0]])


def _numbered(column: Array) -> tuple[list[Any], Ints]:
    """Return a column's distinct values, and each row's number among them, or −1 if it is empty."""
    if column.dtype == object:
        seen: dict[Any, int] = {None: -1, "": -1}
        numbers = np.array([seen.setdefault(x, len(seen) - 2) for x in column.tolist()], np.int64)
        return list(seen)[2:], numbers
    is_known = column == column
    values, known = np.unique(column[is_known], return_inverse=True)
    numbers = np.full(len(column), -1)
    numbers[is_known] = known
    return values.tolist(), numbers


def _plain(value: Any) -> str:
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return re.sub(r"\s+", "", text.casefold().replace("–", "-"))


def _in_natural_order(value: Any) -> list[tuple[float, str]]:
    pieces = re.split(f"({_NUMBER.pattern})", _plain(value))
    return [(float(x), "") if _NUMBER.fullmatch(x) else (np.inf, x) for x in pieces if x]


def _rows_of(
    column: str, values: Sequence[Any], names: Sequence[str] | None, size: int
) -> tuple[Sequence[str], Ints]:
    """Return the matrix's names, and its row for each value. A number falls in its band."""
    if size > MOST_SEGMENTS:
        raise ValueError(f"a contact matrix has at most {MOST_SEGMENTS} rows, not {size:,}")
    if names is None:
        if len(values) != size:
            raise ValueError(
                f"the matrix has {size} rows with no names, but {column} has {len(values):,} "
                "values: name its rows, as in 0-4, 5-9 and 75+"
            )
        names = [str(value) for value in sorted(values, key=_in_natural_order)]
    by_name = {_plain(name): row for row, name in enumerate(names)}
    bands = [_band(name) for name in names]

    def row_of(value: Any) -> int:
        if (row := by_name.get(_plain(value))) is not None:
            return row
        is_number = isinstance(value, int | float)
        inside = [row for row, (low, high) in enumerate(bands) if is_number and low <= value < high]
        if not inside:
            raise ValueError(
                f"{column} {value!r} is not in the matrix, which has {', '.join(names)}"
            )
        return max(inside, key=lambda row: bands[row][0])

    return names, np.array([row_of(value) for value in values], np.int64)


def _band(name: str) -> tuple[float, float]:
    """Read a name such as 5-9, [5,10) or 75+ as the numbers from one up to, but not at, another."""
    numbers = [float(number) for number in _NUMBER.findall(name)]
    if len(numbers) == 2:
        return numbers[0], numbers[1] + (not name.endswith(")"))
    is_open = len(numbers) == 1 and (
        "+" in name or "inf" in name.casefold() or name.startswith(">")
    )
    return (numbers[0], np.inf) if is_open else (np.nan, np.nan)


def _balanced(column: str, names: Sequence[str], contacts: Floats, sizes: Ints) -> Floats:
    """Average the contacts that each two segments report of each other, since they are the same."""
    for row in np.flatnonzero((sizes == 0) & (contacts[sizes > 0].sum(axis=0) > 0))[:1]:
        raise ValueError(
            f"the matrix has contacts with {column} {names[row]}, but the table has nobody there"
        )
    ends = sizes[:, None] * contacts * (sizes > 0)
    balanced: Floats = (ends + ends.T) / 2 / sizes[:, None].clip(1)
    others = sizes - np.eye(len(sizes))
    for row, other in np.argwhere((balanced > others) & (balanced > 0))[:1]:
        raise ValueError(
            f"the matrix gives {column} {names[row]} {balanced[row, other]:.4g} contacts with "
            f"{names[other]}, but the table has only {others[row, other]:,.0f} to meet there"
        )
    if (moved := (np.abs(ends - ends.T) / (ends + ends.T).clip(1e-9)).max(initial=0)) > _UNEVEN:
        warnings.warn(
            f"the contact matrix is not reciprocal for these groups' sizes, and was balanced: "
            f"an entry moved by up to {moved:.0%}",
            stacklevel=4,
        )
    return balanced
