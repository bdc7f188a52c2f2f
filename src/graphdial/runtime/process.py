"""Settings for a process that is the command's own. The library never changes these."""

import atexit
import gc
import math
import os

from graphdial.runtime.allotment import allotted_cores
from graphdial.runtime.threads import thread_count

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def prepare_process() -> None:
    """Call this before NumPy is imported."""
    # Importing and compiling make a million lasting objects, which collections only walk over.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if math.isfinite(allotted_cores()):
        # BLAS and Arrow would each start a thread for every core of the host.
        os.environ.setdefault("OMP_NUM_THREADS", str(thread_count(None)))
