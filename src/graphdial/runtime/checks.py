"""Argument checks whose errors quote the value and its domain."""

import math
import numbers
import operator
from collections.abc import Collection
from typing import TypeVar

Choice = TypeVar("Choice")


def real_number(
    name: str,
    value: object,
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
) -> float:
    """Return ``value`` as a float, if it is a finite number within the given bounds."""
    bounds = [
        (words, holds, bound)
        for words, holds, bound in (
            ("above", operator.gt, above),
            ("at least", operator.ge, at_least),
            ("below", operator.lt, below),
            ("at most", operator.le, at_most),
        )
        if bound is not None
    ]
    if isinstance(value, (float, int, numbers.Real)) and not isinstance(value, bool):
        number = float(value)
        if math.isfinite(number) and all(holds(number, bound) for _, holds, bound in bounds):
            return number
    domain = " and ".join(f"{words} {bound:g}" for words, _, bound in bounds)
    raise ValueError(f"{name} must be a finite number {domain}".rstrip() + f", not {_quote(value)}")


def whole_number(name: str, value: object, *, at_least: int = 0, at_most: int | None = None) -> int:
    """Return ``value`` as an int, if it is whole (``1e6`` is) and within the given bounds."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, (int, numbers.Integral)) and not isinstance(value, bool):
        number = int(value)
        if number >= at_least and (at_most is None or number <= at_most):
            return number
    domain = f"of at least {at_least:,}" if at_most is None else f"from {at_least:,} to {at_most:,}"
    raise ValueError(f"{name} must be a whole number {domain}, not {_quote(value)}")


def one_of(name: str, value: Choice, choices: Collection[Choice]) -> Choice:
    """Return ``value``, if it is among ``choices``."""
    if not any(value == choice for choice in choices):
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}, not {_quote(value)}")
    return value


def _quote(value: object) -> str:
    return str(value) if isinstance(value, numbers.Number) else f"{value!r:.80}"
