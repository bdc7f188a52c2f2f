"""Write columns of values as lines of text."""

from collections.abc import Iterable, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.csv

from graphdial.io import arrow
from graphdial.runtime.arrays import Array
from graphdial.runtime.threads import in_order

ROWS_PER_BATCH = 2**16


def write_rows(
    file: IO[bytes], batches: Iterable[Array], threads: int | None, separator: str = " "
) -> None:
    """Write each row of each two-dimensional array of numbers as one line."""

    def text(batch: Array) -> Any:
        return as_lines([arrow.from_numpy(column) for column in batch.T], separator)

    file.writelines(in_order(text, batches, threads))


def write_pieces(
    file: IO[bytes], pieces: arrow.Column, batches: Iterable[Array], threads: int | None
) -> None:
    """Write pieces of text end to end, in the order that batches of their indices give."""

    def text(indices: Array) -> Any:
        data, offsets = arrow.to_bytes(pieces.take(arrow.from_numpy(indices.ravel())))
        return data[offsets[0] : offsets[-1]].data

    file.writelines(in_order(text, batches, threads))


def as_lines(columns: Sequence[arrow.Column], separator: str) -> Any:
    """Return a buffer with one line for each row. Text is quoted."""
    sink = pa.BufferOutputStream()
    options = pa.csv.WriteOptions(include_header=False, delimiter=separator, batch_size=2**13)
    pa.csv.write_csv(pa.Table.from_arrays(columns, names=[""] * len(columns)), sink, options)
    return sink.getvalue()
