"""Settings for a process that is the command's own. The library never changes these."""

import atexit
import gc
import math
import os
import threading

from graphdial.runtime.allotment import allotted_cores
from graphdial.runtime.threads import thread_count

_SECONDS_OF_IMPORTS = 1.5


def prepare_process() -> None:
    """Call this before NumPy is imported."""
    # Imports make many lasting objects, so collecting early or on the way out is wasted time.
    gc.disable()
    resume = threading.Timer(_SECONDS_OF_IMPORTS, gc.enable)
    resume.daemon = True
    resume.start()
    atexit.register(gc.freeze)
    # OpenBLAS's idle threads would spin for a tenth of a second after each use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    if math.isfinite(allotted_cores()):
        # BLAS and Arrow would each start a thread for every core of the host.
        os.environ.setdefault("OMP_NUM_THREADS", str(thread_count(None)))
