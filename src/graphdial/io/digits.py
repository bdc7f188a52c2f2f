"""Compiled loops for the lines that fill large files: two ids, and perhaps a weight.

Each gives up on anything unusual, and Arrow then does the same job a few times more slowly.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphdial.io import arrow
from graphdial.runtime.arrays import Array, Ints, as_constant
from graphdial.runtime.compiled import formula, kernel

_ZERO, _NINE, _POINT, _MINUS, _EXPONENT, _LINE_END = b"09.-e\n"
_TENS = 10 ** np.arange(20, dtype=np.uint64)
_EXACT_TENS = np.array([float(10**power) for power in range(23)])
_TWO_DIGITS = np.frombuffer("".join(f"{number:02}" for number in range(100)).encode(), np.uint8)
# Beyond these Arrow writes an exponent, or the power of ten that scales a float is not exact.
_SMALLEST, _LARGEST = 1e-5, 1e9
_LONGEST_LINE = 2 * 20 + 26


def split_lines(data: bytes, separator: str, width: int) -> list[arrow.Column] | None:
    """Return columns of whole numbers. A third column of other numbers comes as text."""
    # The shortest line has four bytes, and pages that are never written cost nothing.
    text, most = np.frombuffer(data, np.uint8), len(data) // 4 + 1
    marks = ord(separator), ord("\t" if separator == " " else separator)
    for whole in range(width, 1, -1) if data.endswith(b"\n") else ():
        numbers = np.empty((whole, most), np.int32)
        rest, offsets = (
            np.empty(len(data) * (whole < width), np.uint8),
            np.empty(most + 1, np.int64),
        )
        if (rows := _split(text, *marks, numbers, rest, offsets)) > 0:
            columns = [arrow.from_numpy(column[:rows].copy()) for column in numbers]
            return (
                [*columns, arrow.from_bytes(rest.data, offsets[: rows + 1])]
                if len(rest)
                else columns
            )
    return None


def join_lines(batch: Sequence[Array], separator: str) -> memoryview | None:
    """Return a line for each row of two ids and any weight, spelled as Arrow would spell them."""
    sources, targets = (as_constant(np.ascontiguousarray(end, np.int64)) for end in batch[:2])
    weights = np.ascontiguousarray(batch[2] if len(batch) > 2 else (), float)
    sizes = np.abs(weights)
    if len(batch) > 3 or ((sizes < _SMALLEST) | (sizes >= _LARGEST)).any():
        return None
    text = np.empty(_LONGEST_LINE * len(sources), np.uint8)
    return text[: _join(sources, targets, as_constant(weights), ord(separator), text)].data


@kernel
def _split(
    text: Array, separator: int, other: int, numbers: Ints, rest: Array, offsets: Ints
) -> int:
    """Return the number of lines, or −1. The text ends with a line feed, which stops each loop."""
    at = row = kept = offsets[0] = 0
    while at < len(text):
        for column in range(len(numbers)):
            start, number = at, 0
            while _is_within(text[np.uint64(at)], _ZERO, _NINE):
                number, at = 10 * number + text[np.uint64(at)] - _ZERO, at + 1
            # A name such as 007 is text.
            if not 0 < at - start < 10 or (text[start] == _ZERO and at - start > 1):
                return -1
            mark, is_last = text[at], column == len(numbers) - 1 and not len(rest)
            if mark != _LINE_END if is_last else mark != separator and mark != other:
                return -1
            numbers[column, row], at = number, at + 1
        if len(rest):
            while _is_within(text[np.uint64(at)], _MINUS, _NINE) or text[at] == _EXPONENT:
                rest[np.uint64(kept)], kept, at = text[np.uint64(at)], kept + 1, at + 1
            if text[at] != _LINE_END or kept == offsets[row]:
                return -1
            offsets[row + 1], at = kept, at + 1
        row += 1
    return row


@kernel
def _join(sources: Ints, targets: Ints, weights: Array, separator: int, text: Array) -> int:
    # In a loop of their own, the long calculations for several rows overlap.
    fractions, decimals = np.zeros(len(weights), np.uint64), np.zeros(len(weights), np.int64)
    for row, weight in enumerate(weights):
        whole = int(abs(weight))
        if whole != abs(weight):
            digits, decimals[row] = _shortest(abs(weight))
            fractions[row] = digits - np.uint64(whole) * _TENS[min(decimals[row], 18)]
    at = 0
    for row in range(len(sources)):
        at = _put(text, at, np.uint64(sources[row]), 1)
        text[at] = separator
        at = _put(text, at + 1, np.uint64(targets[row]), 1)
        if len(weights):
            text[at], text[at + 1] = separator, _MINUS
            at = _put(text, at + 1 + (weights[row] < 0), np.uint64(int(abs(weights[row]))), 1)
            if decimals[row]:
                text[at] = _POINT
                at = _put(text, at + 1, fractions[row], decimals[row])
        text[at] = _LINE_END
        at += 1
    return at


@formula
def _is_within(byte: int, lowest: int, highest: int) -> bool:
    return (byte >= lowest) & (byte <= highest)


@formula
def _put(text: Array, at: int, number: np.uint64, width: int) -> int:
    """Write a number in at least ``width`` digits, and return where it ends."""
    while width < len(_TENS) and number >= _TENS[width]:
        width += 1
    place, hundred = np.uint64(at + width), np.uint64(100)
    for _ in range(width // 2):
        pair, number, place = (
            2 * np.int64(number % hundred),
            number // hundred,
            place - np.uint64(2),
        )
        text[place], text[place + np.uint64(1)] = _TWO_DIGITS[pair], _TWO_DIGITS[pair + 1]
    if width % 2:
        text[at] = _ZERO + np.int64(number)
    return at + width


@formula
def _shortest(value: float) -> tuple[Any, Any]:
    """Return the digits of the shortest decimal that rounds to a float, and its decimal places."""
    exponent = np.float64(value).view(np.int64) >> 52
    # 78913 / 2¹⁸ is log₁₀ 2.
    decimals = 16 - ((exponent - 1023) * 78913 >> 18)
    decimals -= value * _EXACT_TENS[decimals] >= 1e17
    scale = _EXACT_TENS[decimals]
    # The value times the scale has 17 digits, and is exactly ``scaled + error``.
    scaled, error = _exact_product(value, scale)
    half_step = np.int64(exponent - 53 << 52).view(np.float64) * scale
    last_two = np.int64(np.uint64(scaled) % np.uint64(100))
    exact, nearest = last_two + error, np.rint(last_two + error)
    for unit in 10.0, 100.0:
        shorter = np.rint(exact * (1 / unit)) * unit
        nearest = shorter if abs(shorter - exact) < half_step else nearest
    digits = np.uint64(int(scaled) - last_two + int(nearest))
    digits, decimals = _without_zeros(digits, decimals, 8)
    digits, decimals = _without_zeros(digits, decimals, 8)
    digits, decimals = _without_zeros(digits, decimals, 4)
    digits, decimals = _without_zeros(digits, decimals, 2)
    return _without_zeros(digits, decimals, 1)


@formula
def _without_zeros(digits: Any, decimals: Any, zeros: int) -> tuple[Any, Any]:
    """Drop so many last zeros, if there are. A fixed count makes the division cheap."""
    fewer = digits // _TENS[zeros]
    return (fewer, decimals - zeros) if fewer * _TENS[zeros] == digits else (digits, decimals)


@formula
def _exact_product(a: float, b: float) -> tuple[float, float]:
    """Return a rounded product and what the rounding lost, by Dekker's splitting."""
    a_high, b_high = _high_half(a), _high_half(b)
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


@formula
def _high_half(value: float) -> float:
    spread = (2.0**27 + 1) * value
    return spread - (spread - value)
