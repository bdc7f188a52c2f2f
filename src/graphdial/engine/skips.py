"""Choose each of a run of pairs with one probability, at a cost that follows the number chosen.

The pairs of a rectangle or triangle are numbered row by row, and the gaps between those chosen are
geometric. A kernel visits the chosen ones among the numbers ``first`` to ``stop − 1`` like this::

    scale, step = gap_scale(probability), 0
    position = next_chosen(first - 1, stop, scale, uniform(key, step))
    while position < stop:
        row, column = pair_at(position, columns)
        step += 1
        position = next_chosen(position, stop, scale, uniform(key, step))

Numbers must stay below 2⁶¹.

References
----------
Batagelj and Brandes, "Efficient generation of large random networks", Physical Review E 71, 036113
(2005).
"""

import math

import numpy as np

from graphdial.runtime.compiled import formula

TRIANGLE = 0
"""In place of a number of columns: the pairs with column < row."""

_LOG_2 = math.log(2)
_BITS_OF_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@formula
def pair_count(rows: int, columns: int) -> int:
    """Return the number of pairs in a rectangle, or in a `TRIANGLE`."""
    return rows * columns + (columns == TRIANGLE) * (rows * (rows - 1) // 2)


@formula
def gap_scale(probability: float) -> float:
    """Return what turns the logarithm of a uniform draw into a gap, for a probability in [0, 1]."""
    if probability >= 1:
        return 0.0
    return 1 / math.log1p(-probability) if probability > 0 else -math.inf


@formula
def stride(scale: float, draw: float) -> int:
    """Return the distance from one chosen number to the next, given a uniform draw."""
    # The gap is capped as a float, because a tiny probability would overflow an integer.
    return 1 + int(min(logarithm(draw) * scale, 2.0**61))


@formula
def next_chosen(position: int, stop: int, scale: float, draw: float) -> int:
    """Return the first number chosen after ``position``, or ``stop`` if none is below it."""
    return min(position + stride(scale, draw), stop)


@formula
def pair_at(position: int, columns: int) -> tuple[int, int]:
    """Return the row and column of a pair's number, in a rectangle or a `TRIANGLE`."""
    if columns != TRIANGLE:
        row = int(np.int64(np.uint64(position) // np.uint64(columns)))
        return row, position - row * columns
    # Past 2⁵⁰ the root can round either way, so start one row high and step back.
    row = int(1.5 + math.sqrt(2.0 * position + 0.25))
    while row * (row - 1) >> 1 > position:
        row -= 1
    return row, position - (row * (row - 1) >> 1)


@formula
def logarithm(x: float) -> float:
    """Return log x in double precision. Unlike the C library's, a loop of these is vectorised."""
    bits = np.float64(x).view(np.int64) + ((1023 << 52) - _BITS_OF_ROOT_HALF)
    mantissa = np.int64((bits & (1 << 52) - 1) + _BITS_OF_ROOT_HALF).view(np.float64)
    biased = np.int64(np.uint64(bits) >> np.uint64(52))
    exponent = np.int64(biased | 1075 << 52).view(np.float64) - (2.0**52 + 1023)
    t = (mantissa - 1) / (mantissa + 1)
    s = t * t
    # Grouping the terms in pairs lets the processor work on several at once.
    square = s * s
    head = (1 + s * (1 / 3)) + square * (1 / 5 + s * (1 / 7))
    tail = (1 / 13 + s * (1 / 15)) + square * (1 / 17 + s * (1 / 19))
    tail = (1 / 9 + s * (1 / 11)) + square * tail
    return float(exponent * _LOG_2 + 2 * t * (head + square * square * tail))
