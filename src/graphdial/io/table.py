"""Delimited text: what separates its fields, and how to take columns from it."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from graphdial.io import arrow
from graphdial.io.source import Block, Source

BLANKS = " "
"""The separator that stands for any run of spaces and tabs."""
COMMENT_MARKS = ("#", "%", "//")
SPACED_COMMENT_MARKS = tuple(f"{mark}{blank}" for mark in COMMENT_MARKS for blank in " \n")
SAMPLE_ROWS = 300

_SEPARATORS = ("\t", ";", ",", "|")
_QUOTED = re.compile(r'"[^"]*"|\{.*')
_TWO_INTEGERS = re.compile(r"\s*\d+[ \t]+\d+(?:\s|$)")
_DECLARED_SEPARATOR = re.compile(rb'"?sep=(.)"?\n')
_WORD = re.compile(r'"([^"]*)"(?!\S)|([^ \t]+)')
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


class Row(NamedTuple):
    """A line's number and its fields."""

    line: int
    fields: list[str]


@dataclass(frozen=True)
class Dialect:
    """How a table is written."""

    separator: str = BLANKS
    comment_marks: tuple[str, ...] = COMMENT_MARKS

    def split(self, line: str) -> list[str]:
        """Return the fields of one line."""
        return next((row.fields for row in self._rows([line], 1)), [])

    def rows(self, block: Block) -> Iterator[Row]:
        """Yield the rows that are neither comments nor empty."""
        lines = (
            "" if line.lstrip().startswith(self.comment_marks) else line
            for line in io.StringIO(block.data.decode())
        )
        return (row for row in self._rows(lines, block.first_line) if any(row.fields))

    def columns(self, block: Block, positions: Sequence[int]) -> list[arrow.Column]:
        """Return some columns as text. Every row must have a value in each."""
        columns = self._regular_columns(block.data, positions)
        if columns is None and self.separator == BLANKS:
            columns = self._regular_columns(_with_single_spaces(block.data), positions)
        return columns or self._ragged_columns(block, positions)

    def _rows(self, lines: Iterable[str], first_line: int) -> Iterator[Row]:
        if self.separator == BLANKS:
            return map(Row, itertools.count(first_line), map(split_words, lines))
        return self._delimited_rows(lines, first_line)

    def _delimited_rows(self, lines: Iterable[str], first_line: int) -> Iterator[Row]:
        # The added line is swallowed by a quotation mark that is never closed.
        ended = itertools.chain(lines, ["\x01"])
        reader = csv.reader(ended, delimiter=self.separator, skipinitialspace=True)
        line = first_line
        try:
            for fields in reader:
                if fields == ["\x01"]:
                    return
                if fields and fields[-1].endswith("\x01"):
                    raise csv.Error("a quotation mark is never closed")
                yield Row(line, [field.strip() for field in fields])
                line = first_line + reader.line_num
        except csv.Error as error:
            raise ValueError(f"line {line}: {error}") from error

    def _regular_columns(self, data: bytes, positions: Sequence[int]) -> list[arrow.Column] | None:
        """Return the columns at Arrow's speed if the rows are all alike, as nearly all are."""
        separator = self.separator
        if separator == BLANKS and b"\t" in data:
            data = data.replace(b"\t", b" ")
        for mark in map(str.encode, self.comment_marks):
            if mark[:1] in data and (data.startswith(mark) or b"\n" + mark in data):
                return None
        if b'"' in data and (separator == BLANKS or data.count(b'"') % 2 or b' "' in data):
            return None
        # Under blanks, an empty field before the last one wanted would shift the columns.
        wanted = range(max(positions) + 1) if separator == BLANKS else positions
        names = [f"f{position}" for position in wanted]
        try:
            table = pa.csv.read_csv(
                pa.BufferReader(data),
                pa.csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, autogenerate_column_names=True
                ),
                pa.csv.ParseOptions(delimiter=separator, quote_char=b'"' in data and '"'),
                pa.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.large_string()),
                    include_columns=names,
                ),
            )
        except (pa.ArrowInvalid, pa.ArrowKeyError):
            return None
        columns = {name: table[name].chunk(0) for name in names}
        if separator != BLANKS and (
            b" " in data or not data.isascii() or (separator != "\t" and b"\t" in data)
        ):
            columns = {name: arrow.trimmed(column) for name, column in columns.items()}
        if any(map(arrow.has_empty, columns.values())):
            return None
        return [columns[f"f{position}"] for position in positions]

    def _ragged_columns(self, block: Block, positions: Sequence[int]) -> list[arrow.Column]:
        columns: list[list[str]] = [[] for _ in positions]
        for line, fields in self.rows(block):
            for column, position in zip(columns, positions, strict=True):
                if position >= len(fields) or not fields[position]:
                    found = self.separator.join(fields)
                    raise ValueError(
                        f"line {line}: field {position + 1} is missing in {found!r:.80}"
                    )
                column.append(fields[position])
        return [arrow.from_strings(column) for column in columns]


def _with_single_spaces(data: bytes) -> bytes:
    """Return lines of aligned columns with one space between fields and none before the first."""
    text = np.frombuffer(data, np.uint8)
    blank = (text == ord(" ")) | (text == ord("\t"))
    after_gap = np.append(True, (blank | (text == ord("\n")))[:-1])
    return np.compress(~(blank & after_gap), text).tobytes()


def split_words(line: str) -> list[str]:
    """Split a line at blanks, keeping what is in double quotes together."""
    if '"' not in line and line.isascii():
        return line.split()
    return [quoted or plain for quoted, plain in _WORD.findall(line.strip())]


def is_number(text: str) -> bool:
    """Say whether a field is a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(text) is not None


def sample(source: Source) -> tuple[Dialect, list[Row]]:
    """Return a table's dialect and its first rows, which are looked at only once."""
    source.sampled = source.sampled or _sample(source)
    dialect, rows = source.sampled
    return dialect, rows


def _sample(source: Source) -> tuple[Dialect, list[Row]]:
    declared = _DECLARED_SEPARATOR.match(source.head.data)
    separator = source.separator or (declared[1].decode() if declared else _separator(source.head))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise ValueError(f"the separator must be one ASCII character, not {separator!r}")
    dialect = Dialect(separator)
    rows = itertools.islice(dialect.rows(source.head), bool(declared), SAMPLE_ROWS)
    return dialect, list(rows)


def _separator(head: Block) -> str:
    """Return the separator that most of the first lines have."""
    stripped = (line.strip(" ") for _, line in head.lines())
    content = (line for line in stripped if line.strip() and not line.startswith(COMMENT_MARKS))
    lines = [_QUOTED.sub("x", line) for line in itertools.islice(content, SAMPLE_ROWS)]
    counts = {separator: sum(separator in line for line in lines) for separator in _SEPARATORS}
    best = max(counts, key=counts.__getitem__)
    numbers = sum(_TWO_INTEGERS.match(line) is not None for line in lines)
    if 2 * numbers > len(lines) and (best != "\t" or counts[best] < numbers or _aligned(lines)):
        return BLANKS
    return best if counts[best] and 2 * counts[best] >= len(lines) else BLANKS


def _aligned(lines: Sequence[str]) -> bool:
    return any(re.match(r"\t|\d+ +\d|\d+ *\t\t", line) for line in lines)
