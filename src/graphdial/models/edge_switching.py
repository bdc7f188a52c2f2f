"""Shuffle a simple graph while keeping its degrees.

Each attempt picks two edge ends and trades their nodes, unless that would make a loop or a repeat.
A trade undoes itself, so as long as refused attempts count as steps the chain tends to the uniform
law on the graphs with those degrees.
"""

import math

import numpy as np

from graphdial.engine.streams import Key, word
from graphdial.runtime.arrays import Array, Edges, Ints
from graphdial.runtime.compiled import formula, kernel
from graphdial.runtime.prefetch import prefetch
from graphdial.runtime.progress import tracked

MOST_EDGES = 2**31 - 1
BYTES_AN_EDGE = 56

_ATTEMPTS_A_CALL = 2**20
_LEAST_TRIAL = 100
_LEAST_SUCCESS_RATE = 0.05
_AHEAD = 8
_EMPTY = np.uint64(0)


def shuffle_edges(edges: Edges, key: Key, swaps_per_edge: float) -> None:
    """Make about ``swaps_per_edge`` successful trades for each edge, in place."""
    if len(edges) < 2:
        return
    ends = edges.reshape(-1)
    # An emptier table spares mispredicted probes, and is worth its memory while it is small.
    slots = max(2.5 * len(edges), min(8 * len(edges), 2**22))
    table = np.zeros(2 ** math.ceil(math.log2(slots)), np.uint64)
    _fill(table, ends)
    # Stopping at a count of successes would favour graphs that allow many trades. A trial run
    # fixes the number of attempts instead.
    trial = min(max(len(edges), _LEAST_TRIAL), _ATTEMPTS_A_CALL)
    success_rate = max(attempt_trades(ends, table, key, 0, trial) / trial, _LEAST_SUCCESS_RATE)
    attempts = math.ceil(swaps_per_edge * len(edges) / success_rate)
    firsts = range(trial, attempts, _ATTEMPTS_A_CALL)
    for first in tracked("Drawing edges", firsts, len(firsts)):
        attempt_trades(ends, table, key, first, min(first + _ATTEMPTS_A_CALL, attempts))


@kernel
def attempt_trades(ends: Ints, table: Array, key: Key, first: int, stop: int) -> int:
    """Make the attempts numbered ``first`` to ``stop − 1``, and return how many succeeded."""
    successes = 0
    for attempt in range(first, stop):
        # Later attempts' edges are fetched early, and then their places in the table.
        for end in _two_ends(key, attempt + 2 * _AHEAD, len(ends)):
            prefetch(ends, end)
        i, j = _two_ends(key, attempt + _AHEAD, len(ends))
        for code in _old_and_new(ends, i, j):
            prefetch(table, _home(table, code))

        i, j = _two_ends(key, attempt, len(ends))
        if ends[i] == ends[j ^ 1] or ends[j] == ends[i ^ 1] or i == j ^ 1:
            continue
        old_i, old_j, new_i, new_j = _old_and_new(ends, i, j)
        slot_i, slot_j = _slot(table, new_i), _slot(table, new_j)
        if table[slot_i] == _EMPTY and table[slot_j] == _EMPTY:
            table[slot_i] = new_i
            table[_slot(table, new_j) if slot_j == slot_i else slot_j] = new_j
            _remove(table, old_i)
            _remove(table, old_j)
            ends[i], ends[j] = ends[j], ends[i]
            successes += 1
    return successes


@kernel
def _fill(table: Array, ends: Ints) -> None:
    for end in range(0, len(ends), 2):
        later = min(end + 4 * _AHEAD, len(ends) - 2)
        prefetch(table, _home(table, _code(ends[later], ends[later + 1])))
        code = _code(ends[end], ends[end + 1])
        table[_slot(table, code)] = code


@formula
def _two_ends(key: Key, attempt: int, count: int) -> tuple[int, int]:
    bits, half = word(key, attempt), np.uint64(32)
    one = (bits >> half) * np.uint64(count) >> half
    other = (bits & np.uint64(2**32 - 1)) * np.uint64(count) >> half
    return int(np.int64(one)), int(np.int64(other))


@formula
def _old_and_new(ends: Ints, i: int, j: int) -> tuple[Key, Key, Key, Key]:
    a, b, c, d = ends[i], ends[i ^ 1], ends[j], ends[j ^ 1]
    return _code(a, b), _code(c, d), _code(c, b), _code(a, d)


@formula
def _code(u: int, v: int) -> Key:
    return np.uint64(min(u, v)) << np.uint64(32) | np.uint64(max(u, v))


@formula
def _home(table: Array, code: Key) -> Key:
    mixed = (code ^ code >> np.uint64(21)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed >> np.uint64(31) & np.uint64(len(table) - 1)


@formula
def _slot(table: Array, code: Key) -> Key:
    """Return where ``code`` is, or would go, in a linearly probed set."""
    slot = _home(table, code)
    while table[slot] != code and table[slot] != _EMPTY:
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return slot


@formula
def _remove(table: Array, code: Key) -> None:
    mask = np.uint64(len(table) - 1)
    hole = _slot(table, code)
    slot = (hole + np.uint64(1)) & mask
    while table[slot] != _EMPTY:
        # An entry moves back if its probes passed through the hole.
        if (slot - _home(table, table[slot])) & mask >= (slot - hole) & mask:
            table[hole], hole = table[slot], slot
        slot = (slot + np.uint64(1)) & mask
    table[hole] = _EMPTY
