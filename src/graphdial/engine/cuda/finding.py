"""Find a GPU, without importing CUDA's libraries unless they are installed."""

from graphdial.engine.cuda.device import Device
from graphdial.runtime.extras import require_extra


def find_gpu() -> Device:
    """Return the current GPU, or raise a ``ValueError`` that says what is missing."""
    require_extra("cuda", "drawing on a CUDA GPU", "cupy", "numba_cuda")
    from graphdial.engine.cuda.gpu import Gpu

    return Gpu()
