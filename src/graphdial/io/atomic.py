"""Write a file whole or not at all."""

import contextlib
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from graphdial.io.compression import CODECS
from graphdial.io.formats import FilePath

UNFINISHED = ".unfinished"

_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr)|/(?:dev|proc/self)/fd/(\d+)")
_MOST_LINKS = 40


@contextlib.contextmanager
def replacing(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a file that takes the name ``path`` only once the block has ended without an error.

    ``-`` is standard output, and an extension such as ``.gz`` compresses what is written.
    """
    codec = CODECS.get(Path(path).suffix.lower())
    with _uncompressed(path) as file:
        if codec is None:
            yield file
        else:
            with codec(file, "wb") as compressed:
                yield compressed


def check_writable(path: FilePath) -> None:
    """Raise an ``OSError`` that names the cause if ``path`` cannot be made or replaced."""
    target = Path(path)
    if is_stream(path):
        return
    # This raises on a loop of links, or a name that is too long.
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        target.stat()
    folder = target if target.is_dir() else target.resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(f"cannot write {target}: there is no folder {folder}")
    if not all(os.access(place, os.W_OK) for place in (folder, target) if place.exists()):
        raise PermissionError(f"cannot write {target}: permission denied")


def unfinished_name(name: str) -> str:
    """Return a hidden name, with no format's extension, for a file that is being written."""
    return f".{name[:40]}.{secrets.token_hex(4)}{UNFINISHED}"


def descriptor(path: FilePath) -> int | None:
    """Return the open file that ``-`` or a name such as ``/dev/stdout`` stands for, if any."""
    if os.fspath(path) == "-":
        return 1
    name = os.path.abspath(path)
    for _ in range(_MOST_LINKS):
        if found := _DESCRIPTOR.fullmatch(name):
            return {"stdout": 1, "stderr": 2}.get(found[1]) or int(found[2])
        if not os.path.islink(name):
            break
        name = os.path.normpath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return None


def is_stream(path: FilePath) -> bool:
    """Say whether a path is written where it stands, as a pipe is, and never replaced."""
    return descriptor(path) is not None or Path(path).is_fifo() or Path(path).is_char_device()


@contextlib.contextmanager
def _uncompressed(path: FilePath) -> Iterator[IO[bytes]]:
    if is_stream(path):
        sys.stdout.flush()
        # Opening /dev/stdout anew would empty a file that the shell is appending to.
        number = descriptor(path)
        with open(path if number is None else number, "wb", closefd=number is None) as file:
            yield file
        return
    check_writable(path)
    target = Path(path).resolve()
    unfinished = target.with_name(unfinished_name(target.name))
    try:
        with open(unfinished, "xb") as file:
            if target.exists():
                shutil.copymode(target, unfinished)
            yield file
        os.replace(unfinished, target)
    except OSError as error:
        if error.errno and error.filename in (None, str(unfinished)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        unfinished.unlink(missing_ok=True)
