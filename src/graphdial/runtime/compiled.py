"""Numba's options, set once.

Fast-math stays off, so that one seed gives one graph on every processor.
"""

import contextlib
import functools
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    # Numba raises when no folder is writable; the kernel is then compiled once a process.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def formula(function: Function) -> Function:
    """Let kernels call a plain function, which stays callable from Python and on NumPy arrays.

    It is compiled into its caller without reference counting, so it must not allocate arrays.
    """
    options = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    return cast(Function, register_jitable(**options)(function))


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches only the kernel's own file, and would miss a change to what it calls.
        self._cache_file._source_stamp = digest_of_kernels()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, which takes longer than a small command.
        rtsys.initialize(context)
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
        if found is None:
            logging.getLogger(__name__).info("Compiling %s", self._name)
        return found


@functools.cache
def digest_of_kernels() -> str:
    """Return a fingerprint of the engine and of all other compiled code."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if "engine" in path.parts[-3:] or b"runtime.compiled" in source or b"numba" in source:
            digest.update(source)
    return digest.hexdigest()
