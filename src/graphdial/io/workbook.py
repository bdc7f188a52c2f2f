"""One sheet of an Excel workbook, as CSV, so that it is read as any other table is."""

import csv
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import ParseError

import openpyxl

from graphdial.runtime.memory import require_memory

_EDGE_SHEET = re.compile(r"edge|link|arc|tie|connection|relation|interaction|matrix", re.IGNORECASE)
_NODE_SHEET = re.compile(r"node|vert(?:ex|ices)|attribute|element|people", re.IGNORECASE)
_BYTES_HELD_A_BYTE = 8
_MOST_CELLS = 2**25
# Counted so, all of Excel's 2²⁰ rows are within the limit, and many more are not.
_CELLS_IN_AN_EMPTY_ROW = 16


def sheet_as_csv(file: IO[bytes], name: str | None, of_nodes: bool) -> tuple[IO[bytes], list[str]]:
    """Return a sheet's values, and words for the other sheets that are not empty."""
    unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
    require_memory(_BYTES_HELD_A_BYTE * unpacked, "reading the workbook")
    text = io.StringIO()
    try:
        with warnings.catch_warnings():
            # They are about styles and extensions, which hold no values.
            warnings.filterwarnings("ignore", module="openpyxl")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheets = {sheet.title: sheet for sheet in book.worksheets if _has_values(sheet)}
            name = _chosen(list(sheets), name, of_nodes)
            rows = [_without_empty_end([*map(_spelled, row)]) for row in _rows(sheets[name])]
    except (LookupError, TypeError, AttributeError, ParseError) as error:
        raise ValueError(f"the workbook is damaged ({error})") from error
    # A sheet does not store the empty cells at the end of a row.
    width = max(map(len, rows))
    _check_size(width * sum(map(bool, rows)))
    padded = (row and row + [""] * (width - len(row)) for row in rows)
    csv.writer(text, lineterminator="\n").writerows(padded)
    others = [f"the sheet {title!r}" for title in sheets if title != name]
    return io.BytesIO(text.getvalue().encode()), others


def _rows(sheet: Any) -> Iterator[tuple[object, ...]]:
    # Some programs write a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    cells = 0
    for row in sheet.values:
        _check_size(cells := cells + max(len(row), _CELLS_IN_AN_EMPTY_ROW))
        yield row


def _check_size(cells: int) -> None:
    """Refuse a sheet that is too large. One far cell in a small file can make it so."""
    if cells > _MOST_CELLS:
        raise ValueError(f"a sheet spans over {_MOST_CELLS:,} cells; save it as CSV")


def _has_values(sheet: Any) -> bool:
    return any(cell is not None for cell in itertools.chain.from_iterable(_rows(sheet)))


def _chosen(titles: list[str], asked: str | None, of_nodes: bool) -> str:
    if not titles:
        raise ValueError("the workbook is empty")
    if asked is not None and asked not in titles:
        raise ValueError(f"there is no sheet {asked!r}; the sheets are {titles!r:.300}")
    wanted, unwanted = (_NODE_SHEET, _EDGE_SHEET) if of_nodes else (_EDGE_SHEET, _NODE_SHEET)
    named = [title for title in titles if wanted.match(title)]
    found = [asked] if asked else named or [each for each in titles if not unwanted.match(each)]
    if len(titles) > 1 and len(found) != 1:
        advice = "name the one with the nodes 'nodes'" if of_nodes else "give --sheet"
        raise ValueError(f"the workbook has the sheets {titles!r:.300}; {advice}")
    return (found or titles)[0]


def _spelled(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def _without_empty_end(row: list[str]) -> list[str]:
    while row and not row[-1]:
        row.pop()
    return row
