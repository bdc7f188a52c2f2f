"""CSV edge lists, written so that a spreadsheet runs nothing in them."""

import re
import warnings

from graphdial.io import arrow
from graphdial.io.atomic import replacing
from graphdial.io.edgelist import read as read
from graphdial.io.formats import FilePath
from graphdial.io.rows import ROWS_PER_BATCH, as_lines, write_rows
from graphdial.io.stream import EdgeStream
from graphdial.io.table import is_number
from graphdial.runtime.arrays import Array

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")


def write(stream: EdgeStream, path: FilePath) -> None:
    """Write the columns ``source`` and ``target``, with labels where the graph has them."""
    batches = stream.batches(ROWS_PER_BATCH)
    with replacing(path) as file:
        file.write(b"source,target\n")
        if stream.labels is None:
            write_rows(file, batches, stream.threads, ",")
            return
        labels = cells(stream.labels)
        for batch in batches:
            file.write(as_lines([labels.take(arrow.from_numpy(end)) for end in batch.T], ","))


def cells(values: Array) -> arrow.Column:
    """Return a column of numbers, or of text that is kept `as_text`."""
    if values.dtype.kind in "iuf":
        return arrow.from_numpy(values)
    texts = [str(value) for value in values.tolist()]
    safe = list(map(as_text, texts))
    if safe != texts:
        warnings.warn(
            "text that a spreadsheet would run as a formula was written after an apostrophe; "
            ".parquet keeps it as it is",
            stacklevel=4,
        )
    return arrow.from_strings(safe)


def as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not is_number(cell) else cell
