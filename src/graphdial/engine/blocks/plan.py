"""Blocks, each the pairs between two classes, and how they are dealt into jobs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from graphdial.engine.blocks.nodes import RankedNodes
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.checks import real_number
from graphdial.runtime.compiled import kernel

Probability: TypeAlias = Callable[[Floats, Floats], Floats]
"""The probabilities of joining nodes with these marks, element by element, in plain NumPy."""

CANDIDATES_A_JOB = 2**17
_LARGEST_CLASS = 2**30


class BlockList(NamedTuple):
    """The blocks (a, b) with b ≤ a that can hold edges, row by row.

    Huge classes are split into parts, so that a block's pairs can be numbered in 64 bits.
    """

    starts: Ints
    """The first rank of each part, and then the number of nodes."""
    parts: Ints
    """[block]: the part of its rows, and that of its columns."""
    classes: Ints
    """[2, block]: the classes of those parts."""

    @classmethod
    def of(cls, nodes: RankedNodes) -> Self:
        """List the blocks between each class and its partners."""
        return cls(*_lay_out(nodes.starts, *nodes.partners()))


@dataclass(frozen=True, eq=False)
class Blocks:
    """The blocks of a `BlockList`, with a bound on each side of their rule.

    A block is cut into spans that expect `CANDIDATES_A_JOB` candidates each. Its t-th span belongs
    to job ``first_job[block] + t``, so a job is the end of one block and any small ones after it.
    """

    starts: Ints
    parts: Ints
    floor: Floats
    ceiling: Floats
    first_job: Ints
    expected_candidates: float
    expected_edges: float

    @classmethod
    def for_falling_rule(cls, nodes: RankedNodes, rule: Probability) -> Self:
        """Plan for a rule that, within each block, never rises as either mark grows."""
        listed = BlockList.of(nodes)
        floor, ceiling = (rule(*end.take(listed.classes)) for end in (nodes.highest, nodes.lowest))
        return cls.from_bounds(listed, floor, ceiling)

    @classmethod
    def from_bounds(cls, listed: BlockList, floor: Floats | float, ceiling: Floats | float) -> Self:
        """Plan from the least and greatest probability in each block."""
        starts, parts, _ = listed
        least, most = np.full(len(parts), floor, float), np.full(len(parts), ceiling, float)
        real_number("a pair's probability", most.max(initial=0), at_most=1)
        return cls(starts, parts, least, most, *_deal(starts, parts, least, most))

    @property
    def job_count(self) -> int:
        """The number of jobs."""
        return int(self.expected_candidates / CANDIDATES_A_JOB) + 1

    def of_job(self, number: int) -> tuple[int, int]:
        """Return the first block that a job has part of, and the one after its last."""
        begin, end = self.first_job.searchsorted((number, number + 1)).tolist()
        return max(begin - 1, 0), end

    @property
    def room(self) -> int:
        """A number of candidates that a job exceeds with a probability below e⁻²⁰⁰."""
        return int(1.5 * min(self.expected_candidates, 2 * CANDIDATES_A_JOB)) + 1000


@kernel
def _lay_out(class_starts: Ints, first_partners: Ints, stops: Ints) -> tuple[Ints, Ints, Ints]:
    starts = np.zeros(len(class_starts) + class_starts[-1] // _LARGEST_CLASS + 1, np.int64)
    owners, first_parts = np.empty(len(starts), np.int64), np.zeros(len(class_starts), np.int64)
    count = blocks = 0
    for owner in range(len(class_starts) - 1):
        while starts[count] < class_starts[owner + 1]:
            next_split = (starts[count] // _LARGEST_CLASS + 1) * _LARGEST_CLASS
            owners[count], starts[count + 1] = owner, min(class_starts[owner + 1], next_split)
            count += 1
        first_parts[owner + 1] = count
    for a in range(count):
        blocks += min(first_parts[stops[owners[a]]], a + 1) - first_parts[first_partners[owners[a]]]
    parts, classes, block = np.empty((blocks, 2), np.int32), np.empty((2, blocks), np.int64), 0
    for a in range(count):
        stop = min(first_parts[stops[owners[a]]], a + 1)
        for b in range(first_parts[first_partners[owners[a]]], stop):
            parts[block, 0], parts[block, 1] = a, b
            classes[0, block], classes[1, block] = owners[a], owners[b]
            block += 1
    return starts[: count + 1], parts, classes


@kernel
def _deal(starts: Ints, parts: Ints, floor: Floats, ceiling: Floats) -> tuple[Ints, float, float]:
    """Return each block's first job, and the candidates and the edges that all expect."""
    first_job, candidates, edges = np.empty(len(floor), np.int64), 0.0, 0.0
    for block in range(len(parts)):
        a, b = parts[block, 0], parts[block, 1]
        rows = float(starts[a + 1] - starts[a])
        pairs = rows * ((rows - 1) / 2 if a == b else starts[b + 1] - starts[b])
        first_job[block] = candidates / CANDIDATES_A_JOB
        # One more for each block covers rounding, and the cost of a block that yields nothing.
        candidates += np.ceil(pairs * ceiling[block]) + 1
        edges += pairs * (floor[block] + ceiling[block]) / 2
    return first_job, candidates, edges
