"""Compressed files, known by their extension."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from typing import IO, Any


def _gzip(file: IO[bytes], mode: str) -> Any:
    # With no name or time in the header, one seed gives the same bytes.
    return gzip.GzipFile("", mode, compresslevel=1, fileobj=file, mtime=0)


def _zstandard(file: IO[bytes], mode: str) -> Any:
    import pyarrow as pa

    return (pa.input_stream if mode == "rb" else pa.output_stream)(file, compression="zstd")


CODECS: dict[str, Callable[[IO[bytes], str], Any]] = {
    ".gz": _gzip,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _zstandard,
}
"""By extension, a function that wraps an open file for the mode ``rb`` or ``wb``."""

DAMAGE = (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
"""What the codecs raise on a broken file."""

_ALWAYS_UNPACKED, _MOST_EXPANSION = 2**26, 200


class Bounded(io.RawIOBase):
    """An unpacked file, which is refused once it has grown as only a decompression bomb does."""

    def __init__(self, unpacked: IO[bytes], packed: IO[bytes]) -> None:
        self._unpacked, self._packed, self._size = unpacked, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unpacked.read(len(buffer))
        self._size += len(data)
        is_large = self._size > _ALWAYS_UNPACKED and self._packed.seekable()
        if is_large and self._size > _MOST_EXPANSION * self._packed.tell():
            raise ValueError(
                f"it unpacks to more than {_MOST_EXPANSION} times its size; "
                "if that is right, unpack it first"
            )
        buffer[: len(data)] = data
        return len(data)
