"""Run jobs that release the GIL on a pool of threads.

A pool lives for one call, so nothing is shared between callers or inherited by a forked child.
"""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from graphdial.runtime.allotment import allotted_cores
from graphdial.runtime.checks import whole_number

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_AHEAD_PER_THREAD = 4


def thread_count(threads: int | None) -> int:
    """Return ``threads``, or for ``None`` the number of cores that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, at_least=1, at_most=4096)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(min(cores or 1, allotted_cores()))


def in_order(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None
) -> Iterator[Result]:
    """Yield ``work(job)`` for each job in turn, computing only a few results ahead."""
    threads, jobs = thread_count(threads), iter(jobs)
    # Starting a pool takes longer than a small job.
    first = list(itertools.islice(jobs, 2 if threads > 1 else 0))
    jobs, is_serial = itertools.chain(iter(first), jobs), len(first) < 2
    del first
    if is_serial:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) >= _JOBS_AHEAD_PER_THREAD * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
