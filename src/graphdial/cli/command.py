"""What surrounds every command: its options for reading, and the guard over its files."""

import functools
import inspect
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, get_type_hints

from typer import BadParameter

from graphdial.cli import reading

WRITTEN = ("output", "node_data", "html")
"""The parameters that name what a command writes. Any other file is one that it reads."""


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Return a command as Typer is to see it, with `reading.Options` spread into its options."""
    parameters = inspect.signature(function).parameters.values()
    bundles = [each.name for each in parameters if each.annotation is reading.Options]
    spread = [each for each in parameters if each.name not in bundles]
    hints = get_type_hints(reading.Options, include_extras=True) if bundles else {}
    for name, hint in hints.items():
        default = reading.Options._field_defaults[name]
        spread.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint
            )
        )

    @functools.wraps(function)
    def run(**given: Any) -> None:
        keep_apart(given)
        how = reading.Options(**{name: given.pop(name) for name in hints})
        function(**given, **dict.fromkeys(bundles, how))

    run.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in spread}
    return run


def keep_apart(given: Mapping[str, Any]) -> None:
    """Refuse to write over a file that the command reads, or to write two things to one file."""
    outputs = [os.fspath(given[name]) for name in WRITTEN if given.get(name) is not None]
    if not outputs:
        return
    from graphdial.io.formats import files_of

    inputs = _paths(value for name, value in given.items() if name not in WRITTEN)
    # In a command that reads no graph, --format is the output's.
    written_as = given.get("to" if "separator" in given else "format")
    taken = {_identity(file, 0) for path in inputs for file in files_of(path, given.get("format"))}
    for output in outputs:
        files = {_identity(file, 1): file for file in files_of(output, written_as)}
        for clash in files.keys() & taken - {None}:
            raise BadParameter(
                f"{files[clash]} is given twice, and one use would overwrite the other"
            )
        taken.update(files)


def _paths(values: Iterable[object]) -> Iterator[str]:
    """Yield the files among a command's arguments, those in ``degrees=FILE`` included."""
    for value in values:
        if isinstance(value, list | tuple):
            yield from _paths(value)
        elif isinstance(value, Path):
            yield os.fspath(value)
        elif isinstance(value, str):
            words = [value] * ("." in value) + [value.partition("=")[2]]
            words += re.findall(r"=([^=,]+)", value)
            yield from filter(os.path.isfile, words)


def _identity(path: str, standard_stream: int) -> object:
    """Return what is equal for all names of one file, or ``None`` for a terminal or a pipe."""
    try:
        found = os.stat(standard_stream if path == "-" else path)
    except OSError:
        return os.path.realpath(path)
    is_stored = stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)
    return (found.st_dev, found.st_ino) if is_stored else None
