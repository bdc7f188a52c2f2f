"""A CUDA GPU: CuPy's arrays, and kernels compiled by numba-cuda."""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import cuda, types
from numba.cuda.extending import intrinsic
from numba.cuda.models import PrimitiveModel, register_model

from graphdial.engine.cuda.device import Device
from graphdial.engine.lanes import LanesType

_THREADS_A_BLOCK = 128
_FEWEST_BLOCKS = 128
"""Numba warns of any smaller launch."""


class Gpu(Device):
    """CuPy's current device."""

    def __init__(self) -> None:
        # Imported here, so that the kernels can be compiled where CuPy is not installed.
        import cupy

        self.xp = cupy
        if not cuda.is_available():
            raise ValueError("no CUDA GPU with a working driver was found; draw on the CPU instead")

    def launch(self, work: Callable[..., None], threads: int, *arguments: object) -> None:
        if threads:
            blocks = max(-(-threads // _THREADS_A_BLOCK), _FEWEST_BLOCKS)
            stream = cuda.external_stream(self.xp.cuda.get_current_stream().ptr)
            compiled = compile_for(work, threads, arguments)
            compiled[blocks, _THREADS_A_BLOCK, stream](threads, arguments)


def compile_for(work: Callable[..., None], threads: int, arguments: tuple[object, ...]) -> Any:
    """Return the kernel that runs ``work`` on arguments of these types."""
    return _kernel(work).specialize(threads, arguments)


@intrinsic  # type: ignore[untyped-decorator]
def _fuse_nothing(_: Any) -> Any:
    """Keep multiplications and additions apart in the calling kernel, as they are on the CPU.

    One geometric skip rounded the other way would move all the edges after it. Numba has no public
    option for this, so it is set on the kernel's own library, where no other code is touched.
    """

    def generate(context: Any, *_: Any) -> None:
        context.active_code_library._nvvm_options["fma"] = False

    return types.void(), generate


@functools.cache
def _kernel(work: Callable[..., None]) -> Any:
    def run(threads: int, arguments: tuple[object, ...]) -> None:
        _fuse_nothing()
        thread = cuda.grid(1)
        if thread < threads:
            work(thread, *arguments)

    return cuda.jit(lto=False)(run)


class _OnePairModel(PrimitiveModel):  # type: ignore[misc]
    """A GPU's threads are its lanes, so there `Lanes` holds one value."""

    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, 1))


register_model(LanesType)(_OnePairModel)
