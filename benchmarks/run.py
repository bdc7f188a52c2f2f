"""Time every job beside its fastest peer, worst gap first.

python benchmarks/run.py [--edges 1e3 1e5 1e7] [--suites NAME...] [--only PATTERN] [--cpu-time]
"""

import argparse
import importlib
import math
import re
import sys
import time

from timing import best_time, cpu_time, peak_megabytes, yardstick

from graphdial.measures.tables import Table

SUITES = (
    "tuned",
    "commands",
    "spatial_models",
    "block_models",
    "measures",
    "nulls",
    "files",
    "inference",
)
HEADER = "job", "edges", "seconds", "Y", "peak MB", "fastest peer", "our lead", "cost of 10×"
SECONDS_A_JOB = 0.3
SECONDS_A_PEER = 60


class Race:
    """Times jobs at rising sizes, and remembers the last size of each."""

    def __init__(self, clock):
        self.clock, self.y, self.last = clock, yardstick(clock), {}
        self.notes = [f"Y = {self.y:.2f} s"]

    def row(self, name, edges, ours, peers):
        # The first run loads or compiles the kernels.
        megabytes, seconds = peak_megabytes(ours), best_time(ours, SECONDS_A_JOB, self.clock)
        theirs = {
            peer: best_time(job, SECONDS_A_JOB, self.clock)
            for peer, job in peers.items()
            if self.is_worth_waiting_for(name, peer, edges)
        }
        peer, growth = min(theirs, key=theirs.get, default=None), None
        if name in self.last:
            before, took, _ = self.last[name]
            growth = (seconds / took) ** (1 / math.log10(edges / before))
        self.last[name] = edges, seconds, theirs
        lead = theirs[peer] / seconds if peer else None
        return [name, edges, seconds, seconds / self.y, round(megabytes), peer, lead, growth]

    def is_worth_waiting_for(self, name, peer, edges):
        """Leave out a peer that was far behind at the last size, and would now take minutes."""
        if name not in self.last:
            return True
        before, took, theirs = self.last[name]
        last = theirs.get(peer, math.inf)
        if last * edges / before < SECONDS_A_PEER or last < 20 * took:
            return True
        self.notes.append(f"{name}, at {edges:,} edges: {peer} would take too long")
        return False


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--edges", type=float, nargs="+", default=[1e3, 1e5, 1e7])
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--only", default="", help="a regular expression to find in jobs' names")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine, on one core")
    arguments = parser.parse_args()

    race, rows = Race(cpu_time if arguments.cpu_time else time.perf_counter), []
    for edges in sorted(set(map(int, arguments.edges))):
        for suite in arguments.suites:
            for name, ours, peers in importlib.import_module(suite).jobs(edges):
                if not re.search(arguments.only, name):
                    continue
                try:
                    rows.append(race.row(name, edges, ours, peers))
                    print(*rows[-1], sep="\t", file=sys.stderr, flush=True)
                except ValueError as refusal:
                    race.notes.append(f"{name}, at {edges:,} edges: {refusal}")
    rows.sort(key=lambda row: row[HEADER.index("our lead")] or math.inf)
    print(Table(HEADER, rows, race.notes).text())


if __name__ == "__main__":
    main()
