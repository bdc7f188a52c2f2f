"""Compiled kernels on disk. This module alone imports Numba's private names.

A cache is only a shortcut: whatever goes wrong in it, the kernel is compiled instead.
"""

import contextlib
import hashlib
import logging
import os
import pickle
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, valid for as long as ``digest``, a fingerprint of the source, is the same."""

    def __init__(self, function: Callable[..., Any], digest: str) -> None:
        super().__init__(function)
        stem = Path(self.cache_path, self._impl.filename_base)
        self._cache_file = _StampedFiles(stem, f"{digest} {numba.__version__}\n".encode())
        self._function = function

    def load_overload(self, *arguments: Any) -> Any:
        with contextlib.suppress(Exception):
            signature, context = arguments
            # Numba would first import its whole compiler, which takes longer than a small command.
            rtsys.initialize(context)
            if (found := self._load_overload(signature, context)) is not None:
                return found
        logging.getLogger(__name__).info("Compiling %s", self._function.__qualname__)
        return None

    def save_overload(self, *arguments: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(*arguments)


class _StampedFiles:
    """One file for each signature, which holds its own stamp and is replaced whole.

    Numba keeps the stamp in an index that it writes first, so if writing the code then fails, the
    new index points at the old code.
    """

    def __init__(self, stem: Path, stamp: bytes) -> None:
        self._stem, self._stamp = stem, stamp

    def load(self, key: object) -> Any:
        with self._path(key).open("rb") as file:
            if file.readline() != self._stamp:
                return None
            saved_key, code = pickle.load(file)
        return code if saved_key == key else None

    def save(self, key: object, code: object) -> None:
        path = self._path(key)
        draft = path.with_suffix(f".{secrets.token_hex(8)}")
        try:
            draft.write_bytes(self._stamp + dumps((key, code)))
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)

    def _path(self, key: object) -> Path:
        return Path(f"{self._stem}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc")
