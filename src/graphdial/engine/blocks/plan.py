"""Blocks, each the pairs between two classes, and how they are dealt into jobs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from graphdial.engine.blocks.nodes import RankedNodes
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.checks import real_number
from graphdial.runtime.compiled import kernel

Probability: TypeAlias = Callable[[Floats, Floats], Floats]
"""The probabilities of joining nodes with these marks, element by element, in plain NumPy."""

CANDIDATES_A_JOB = 2**17
_LARGEST_CLASS = 2**30


@dataclass(frozen=True, eq=False)
class Blocks:
    """The blocks (a, b) with b ≤ a, numbered row by row, and a bound on each side of their rule.

    A block is cut into spans that expect `CANDIDATES_A_JOB` candidates each. Its t-th span belongs
    to job ``first_job[block] + t``, so a job is the end of one block and any small ones after it.
    """

    starts: Ints
    floor: Floats
    ceiling: Floats
    first_job: Ints
    expected_candidates: float
    expected_edges: float

    @classmethod
    def for_falling_rule(cls, nodes: RankedNodes, rule: Probability) -> Self:
        """Plan for a rule that, within each block, never rises as either mark grows."""
        starts, a, b = blocks_between(nodes.starts)
        may_join = nodes.may_join(a, b)
        floor, ceiling = (rule(end[a], end[b]) * may_join for end in (nodes.highest, nodes.lowest))
        return cls.from_bounds(starts, floor, ceiling)

    @classmethod
    def from_bounds(cls, starts: Ints, floor: Floats, ceiling: Floats) -> Self:
        """Plan from the least and greatest probability in each of `blocks_between`."""
        floor, ceiling = np.ascontiguousarray(floor, float), np.ascontiguousarray(ceiling, float)
        real_number("a pair's probability", ceiling.max(initial=0), at_most=1)
        return cls(starts, floor, ceiling, *_deal(starts, floor, ceiling))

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
def blocks_between(class_starts: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the classes' starts, with huge ones split, and the two classes of each block.

    Splitting lets a block's pairs be numbered in 64 bits.
    """
    starts = np.zeros(len(class_starts) + class_starts[-1] // _LARGEST_CLASS + 1, np.int64)
    owners, count = np.empty(len(starts), np.int64), 0
    for owner in range(len(class_starts) - 1):
        while starts[count] < class_starts[owner + 1]:
            next_split = (starts[count] // _LARGEST_CLASS + 1) * _LARGEST_CLASS
            owners[count], starts[count + 1] = owner, min(class_starts[owner + 1], next_split)
            count += 1
    blocks = count * (count + 1) // 2
    rows, columns = np.empty(blocks, np.int64), np.empty(blocks, np.int64)
    for a in range(count):
        for b in range(a + 1):
            rows[a * (a + 1) // 2 + b], columns[a * (a + 1) // 2 + b] = owners[a], owners[b]
    return starts[: count + 1], rows, columns


@kernel
def _deal(starts: Ints, floor: Floats, ceiling: Floats) -> tuple[Ints, float, float]:
    """Return each block's first job, and the candidates and the edges that all expect."""
    first_job, block, candidates, edges = np.empty(len(floor), np.int64), 0, 0.0, 0.0
    for a in range(len(starts) - 1):
        rows = float(starts[a + 1] - starts[a])
        for b in range(a + 1):
            pairs = rows * ((rows - 1) / 2 if a == b else starts[b + 1] - starts[b])
            first_job[block] = candidates / CANDIDATES_A_JOB
            # One more for each block covers rounding, and the cost of a block that yields nothing.
            candidates += np.ceil(pairs * ceiling[block]) + 1
            edges += pairs * (floor[block] + ceiling[block]) / 2
            block += 1
    return first_job, candidates, edges
