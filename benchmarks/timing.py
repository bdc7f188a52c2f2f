"""The clock, the yardstick and the memory gauge that the benchmarks share."""

import os
import threading
import time

import numpy as np
import psutil
from scipy.spatial import cKDTree


def cpu_time():
    """Return the CPU seconds of this process and its children, which a busy machine moves less."""
    return time.process_time() + os.times().children_user + os.times().children_system


def best_time(job, budget=1.0, clock=time.perf_counter):
    """Return the least of as many runs as fit the budget in seconds, and of at least one."""
    times = []
    while sum(times) < budget and len(times) < 100:
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def yardstick(clock=time.perf_counter):
    """Return Y: the time that SciPy's k-d tree takes for 10⁷ pairs among 10⁶ points."""
    points, radius = np.random.default_rng(1).random((10**6, 2)), np.sqrt(20 / np.pi / 10**6)

    def pairs():
        cKDTree(points, boxsize=1, balanced_tree=False).query_pairs(radius, output_type="ndarray")

    return best_time(pairs, 3, clock)


def peak_megabytes(job):
    """Return how far the job raises the resident memory of this process and its children."""
    process, done, readings = psutil.Process(), threading.Event(), []

    def watch():
        while not done.wait(0.005):
            try:
                readings.append(
                    sum(one.memory_info().rss for one in [process, *process.children()])
                )
            except psutil.NoSuchProcess:
                continue

    before, watcher = process.memory_info().rss, threading.Thread(target=watch)
    watcher.start()
    try:
        kept = job()
        readings.append(process.memory_info().rss)
        del kept
    finally:
        done.set()
        watcher.join()
    return max(max(readings) - before, 0) / 1e6


class Sampling:
    """A job that builds a model and draws one graph on one thread, or else an ensemble."""

    def __init__(self, build, n):
        self.build, self.n = build, n

    def __call__(self):
        return self.build().sample(n=self.n, rng=1, threads=1)

    def ensemble(self, count):
        return self.build().ensemble(count, n=self.n, rng=1, threads=1)
