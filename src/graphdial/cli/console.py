"""What the commands print: results on standard output, notices and progress on standard error."""

import json
import logging
import math
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from graphdial.runtime.progress import report_progress

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 5.0


def notice(text: str) -> None:
    """Print one line that is not part of the result."""
    print(text, file=sys.stderr, flush=True)


def describe(error: Exception) -> str:
    """Return the cause of a failure in one line."""
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, RecursionError):
        return "the input is nested too deeply"
    if isinstance(error, OverflowError):
        return f"a number is too large ({error})"
    return str(error) if isinstance(error, ValueError | OSError) else repr(error)


def print_json(result: Mapping[str, Any], file: TextIO | None = None) -> None:
    """Print one JSON object, with ``null`` for undefined numbers."""
    print(json.dumps(_plain(result), allow_nan=False), file=file)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], file: TextIO | None = None
) -> None:
    """Print a table whose first column names the rows."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from graphdial.measures.tables import cell_text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, title in enumerate(header):
        table.add_column(title, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(cell_text, row))
    width = None if (file or sys.stdout).isatty() else 240
    Console(file=file, width=width, markup=False, emoji=False, highlight=False).print(table)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the library's progress, and its warnings as plain notices."""
    display, logger, compiling = _ProgressDisplay(), logging.getLogger("graphdial"), _SayCompiling()
    logger.addHandler(compiling)
    logger.setLevel(logging.INFO)
    with warnings.catch_warnings(), report_progress(display.update):
        warnings.showwarning = lambda message, *_, **__: notice(f"Note: {message}")
        try:
            yield
        finally:
            display.close()
            logger.removeHandler(compiling)


class _SayCompiling(logging.Handler):
    """The library logs each kernel that it compiles, and nothing else. One line covers them all."""

    said = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self.said:
            self.said = True
            notice("Compiling for this machine. This takes some seconds, the first time only.")


class _ProgressDisplay:
    """Bars on a terminal, or a line every few seconds in a log, once work has proved long."""

    def __init__(self) -> None:
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
        self._first_bar = time.monotonic() + _QUIET_SECONDS
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID] = {}

    def update(self, stage: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if sys.stderr.isatty():
            if now > self._first_bar:
                self._update_bar(stage, done, total)
        elif now > self._next_line and done != total:
            self._next_line = now + _SECONDS_BETWEEN_LINES
            notice(f"{stage}: {done / total:.0%}" if total else f"{stage}: step {done + 1}")

    def close(self) -> None:
        if self._bars is not None:
            self._bars.stop()
            self._bars = None

    def _update_bar(self, stage: str, done: int, total: int | None) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if self._bars is None:
            self._bars = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bars.start()
        if stage not in self._tasks:
            self._tasks[stage] = self._bars.add_task(stage, total=total)
        self._bars.update(self._tasks[stage], completed=done)
        if done == total:
            self._bars.remove_task(self._tasks.pop(stage))
        if not self._tasks:
            self.close()


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
