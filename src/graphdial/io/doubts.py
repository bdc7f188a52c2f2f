"""Signs that a table is not the edge list it was taken for.

Each is a refusal that names the option which settles it.
"""

import itertools
import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from graphdial.io import arrow, headers
from graphdial.io.cells import is_number
from graphdial.io.delimited import SPACED_COMMENT_MARKS, Dialect
from graphdial.io.edges import EdgeTable
from graphdial.io.layout import SAMPLE_ROWS, Layout
from graphdial.io.source import Source

# With fewer edges than this, a pattern could be chance.
FEWEST_EDGES_TO_JUDGE = 20

_ARROWS = {"-", "--", "->", "<->", "=>", "→"}
_MOST_STRAY_WORDS = 4
_MOST_LABELS_COMPARED = 20_000
_MOST_COLUMNS_COMPARED = 16
# Two columns of one kind of node have at least this share of their names in common.
_MUCH_IN_COMMON = 0.2
_MEASUREMENT = re.compile(r"[-+]?\d*[.,]\d*[1-9]0*|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*|\d\d?:\d\d.*")
_UNIX_TIME = re.compile(r"1\d{9}(?:\d{3})?")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!)")


def check_rows(source: Source, layout: Layout) -> None:
    """Refuse first rows that are not one edge each."""
    rows = [row.fields for row in layout.rows]
    first, second = map(layout.column, layout.ends)
    if not rows or layout.names:
        return
    if (layout.dialect.groups and layout.width == 1) or all(
        a[:1] + b[-1:] in ("()", "[]") and a[-1:] not in ")]"
        for a, b in zip(first, second, strict=True)
    ):
        raise ValueError("its edges are in brackets; write each as two names with a separator")
    nodes = {*first, *second}
    further = [field for row in rows for field in row[max(layout.ends) + 1 :] if field]
    like_nodes = all(map(str.isdecimal, [*filter(None, nodes), *further])) or (
        2 * sum(field in nodes for field in further) > len(further)
    )
    if further and like_nodes and len({sum(map(bool, row)) for row in rows}) > 2:
        raise ValueError(
            "its lines differ in length, as lists of neighbours do; give --format adjlist or "
            "--format metis, or --columns 0,1 if it is an edge list"
        )
    spaced = Dialect(layout.dialect.separator, SPACED_COMMENT_MARKS)
    for line, text in itertools.islice(source.head.lines(), SAMPLE_ROWS):
        if text.startswith(layout.dialect.comment_marks) and text.count('"') % 2 == 0:
            name, *others = spaced.split(text) or [""]
            is_new = re.fullmatch(r"[#%]\w+", name) and name[1:] not in nodes
            is_row = len(others) == layout.width - 1 and others and others[0] in nodes
            if is_new and is_row and not is_number(others[0]):
                raise ValueError(
                    f"line {line} could be a comment, or an edge of {name!r:.40}; give --as-listed "
                    "if it is an edge, or --columns 0,1"
                )


def check_ends(layout: Layout, table: EdgeTable) -> None:
    """Refuse to take two unnamed columns as the ends if two others would do as well."""
    names, ends = layout.all_names[:_MOST_COLUMNS_COMPARED], layout.ends
    if layout.width < 3 or ends[0] == ends[1] or headers.named_ends(names, loosely=True):
        return
    columns = {
        at: cells
        for at, name in enumerate(names)
        if not headers.is_quantity(name) and all(cells := layout.column(at))
        if not any(map(_MEASUREMENT.fullmatch, cells))
    }
    first, second = map(layout.column, ends)
    if all(map(_MEASUREMENT.fullmatch, first)) != all(map(_MEASUREMENT.fullmatch, second)) or (
        _are_times(first) and not _are_times(second) and len(columns) > 2
    ):
        raise _other_ends("one of its first two columns seems to hold times or measurements")
    if set(second) <= _ARROWS:
        raise _other_ends(f"its second column holds only {second[0]!r}", (ends[0], ends[1] + 1))
    in_common = _share_in_common(table)
    for pair in itertools.combinations(columns, 2):
        one, other = (columns[at] for at in pair)
        if set(pair) != set(ends) and _could_be_ends(one, other, len({*first, *second})):
            are_numbers = all(map(is_number, one))
            if in_common < _MUCH_IN_COMMON and (not are_numbers or ends[0] not in pair):
                raise _other_ends(
                    "two other columns have more names in common than the first two", pair
                )
            if are_numbers and ends[0] not in pair and _counts_off(first, second):
                raise _other_ends("its first column seems to count rows or steps of time", pair)
    is_text = [at for at, cells in columns.items() if not any(map(is_number, cells))]
    for at in set(is_text) - set(ends):
        if not in_common and len(set(columns[at])) > max(3, min(len(set(first)), len(set(second)))):
            raise _other_ends("more than two of its columns could hold the nodes")


def check_named_ends(names: Sequence[str], ends: Sequence[int], table: EdgeTable) -> None:
    """Refuse two of several columns that could hold nodes, unless they have names in common."""
    able = [name for name in names[min(ends) :] if not headers.is_quantity(name)]
    is_named = len(able) <= 2 or headers.named_ends(names, loosely=True)
    if not is_named and _share_in_common(table) < _MUCH_IN_COMMON:
        raise _other_ends(f"any two of {able!r:.200} could hold the nodes", ends)


def check_lone_nodes(table: EdgeTable, lone: Sequence[arrow.Column]) -> None:
    """Refuse a row with no second node, unless it stands for a node that starts no edge."""
    if lone:
        names = pa.concat_arrays([chunk.cast(pa.large_string()) for chunk in lone])
        if (has_edges := table.occurrences()[0][table.ids_of(names)]).any():
            raise ValueError(
                f"a row of {names[int(has_edges.argmax())].as_py()!r:.40} has no second node, and "
                "its other rows do; fill it in, or give --as-listed to pass over it"
            )


def _share_in_common(table: EdgeTable) -> float:
    """Return the share of the nodes in the less varied end column that are in the other too."""
    found = table.occurrences()
    return int(found.all(axis=0).sum()) / max(int(found.sum(axis=1).min()), 1)


def _could_be_ends(one: Sequence[str], other: Sequence[str], nodes: int) -> bool:
    shared, every = set(one) & set(other), {*one, *other}
    loops = sum(map(str.__eq__, one, other))
    is_varied = len(every) >= 0.3 * nodes and 10 * loops < len(one)
    return is_varied and len(shared) >= max(_MUCH_IN_COMMON * len(every), 2)


def _are_times(cells: Sequence[str]) -> bool:
    """Say whether a column rises in seconds since 1970, or in steps of ten or more."""
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    steps = [later - time for time, later in itertools.pairwise(map(int, cells))]
    is_regular = math.gcd(*steps) >= 10 and np.count_nonzero(steps) >= 3 and min(steps) >= 0
    return is_regular or all(map(_UNIX_TIME.fullmatch, cells))


def _counts_off(first: Sequence[str], second: Sequence[str]) -> bool:
    """Say whether a column goes up by one each row, or rises and repeats its pairs."""
    if len(first) < FEWEST_EDGES_TO_JUDGE // 2 or not all(map(str.isdecimal, first)):
        return False
    steps = {later - number for number, later in itertools.pairwise(map(int, first))}
    return steps == {1} or (
        min(steps) >= 0 and len({*zip(first, second, strict=True)}) < len(first)
    )


def _other_ends(doubt: str, ends: Sequence[int] = (1, 2)) -> ValueError:
    return ValueError(f"{doubt}; give the two end columns, as in --columns {ends[0]},{ends[1]}")


def check_first_row(layout: Layout, table: EdgeTable) -> None:
    """Refuse a first row of two words that occur nowhere else, and so may be a header."""
    line, fields = layout.rows[0]
    names = [fields[end] for end in layout.ends if end < len(fields)]
    if len(table.pairs) < 3 or len(names) < 2 or any(map(is_number, names)):
        return
    degrees = np.bincount(table.pairs.ravel(order="K"), minlength=table.n)
    if degrees[table.pairs[0]].sum() != 2:
        return
    others = [cell for end in layout.ends for cell in layout.column(end)[1:]]
    if set(map(_shape, names)) <= set(map(_shape, others)):
        are_codes = (
            all("9" in _shape(name) for name in names) or len({*map(len, others + names)}) == 1
        )
        if are_codes or (degrees[table.pairs[1:]] == 1).all(axis=1).mean() > 0.05:
            return
    raise ValueError(
        f"line {line} could name the columns, or be an edge between {names[0]!r:.40} and "
        f"{names[1]!r:.40}; give --header or --no-header"
    )


def _shape(name: str) -> str:
    return re.sub(r"\d+", "9", re.sub("[A-Z]+", "A", re.sub(r"[^\W\dA-Z_]+", "a", name)))


def check_names(layout: Layout, table: EdgeTable) -> None:
    """Refuse names that are likelier a gap, a total or a second header than a node."""
    if table.labels is None or table.labels.dtype != object:
        return
    heads = [np.flatnonzero(table.labels == layout.all_names[end]) for end in layout.ends]
    if all(map(len, heads)) and (table.pairs == np.concatenate(heads)).all(axis=1).any():
        raise ValueError(
            "its header comes again further down; delete the copies, "
            "or give --as-listed if they are edges"
        )
    words = itertools.filterfalse(is_number, itertools.filterfalse(str.isdecimal, table.labels))
    strays = list(itertools.islice(words, _MOST_STRAY_WORDS + 1))
    # In a two-mode list, one side may be a few words and the other numbers.
    is_a_side = any(set(layout.column(end)) <= set(strays) for end in layout.ends)
    if 0 < len(strays) <= min(_MOST_STRAY_WORDS, table.n // 3) and not is_a_side:
        raise ValueError(
            f"the nodes are numbers except for {strays!r:.120}; delete those rows, "
            "or give --as-listed if they are nodes too"
        )
    labels = table.labels[:_MOST_LABELS_COMPARED].tolist()
    for error in filter(_SPREADSHEET_ERROR.fullmatch, labels):
        raise ValueError(f"a cell holds the error {error}; mend it, or give --as-listed")
    plainest = list(map(_plainest, labels))
    if len(set(plainest)) < len(labels):
        common = Counter(plainest).most_common(1)[0][0]
        one, other, *_ = (a for a, b in zip(labels, plainest, strict=True) if b == common)
        # Names are taken as written, and genes and codes do differ by case alone.
        warnings.warn(
            f"{one!a:.60} and {other!a:.60} look alike, and were kept as two nodes", stacklevel=5
        )


def _plainest(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().replace("’", "'").rstrip(".")
