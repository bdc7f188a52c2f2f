"""Numba's options, set once.

Fast-math stays off, so that one seed gives one graph on every processor.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    # With no writable folder, or a Numba whose insides have changed, each process compiles anew.
    with contextlib.suppress(Exception):
        from graphdial.runtime.kernel_cache import KernelCache

        # Numba watches only the kernel's own file, and would miss a change to what it calls.
        dispatcher._cache = KernelCache(function, digest_of_kernels())
    return cast(Function, dispatcher)


def formula(function: Function) -> Function:
    """Let kernels call a plain function, which stays callable from Python and on NumPy arrays.

    It is compiled into its caller without reference counting, so it must not allocate arrays.
    """
    options = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    return cast(Function, register_jitable(**options)(function))


@functools.cache
def digest_of_kernels() -> str:
    """Return a fingerprint of the engine and of all other compiled code."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if "engine" in path.parts[-3:] or b"runtime.compiled" in source or b"numba" in source:
            digest.update(source)
    return digest.hexdigest()
