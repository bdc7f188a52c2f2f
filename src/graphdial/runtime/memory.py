"""Refuse work that cannot fit in memory, before it starts."""

import psutil

from graphdial.runtime.allotment import allotted_bytes

_ALWAYS_FITS = 2**26


def memory_limit() -> int:
    """Return the most bytes that this process may hold: the machine's, or a cap set on it."""
    limits = [psutil.virtual_memory().total, allotted_bytes()]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return int(min(limit for limit in limits if limit > 0))


def require_memory(needed: float, job: str, advice: str = "") -> None:
    """Raise a ``ValueError`` if ``job`` needs more bytes than this process may hold."""
    if needed > _ALWAYS_FITS and needed > (limit := memory_limit()):
        sizes = f"{needed / 1e9:,.1f} GB of memory, and there is {limit / 1e9:,.1f} GB"
        message = f"{job} needs about {sizes}"
        raise ValueError(f"{message}; {advice}" if advice else message)
