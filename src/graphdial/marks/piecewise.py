"""Smooth functions as tables of polynomials, several times as fast as a power or a normal quantile.

The pieces follow the bits of a float, so each doubling of the argument has equally many.
"""

import functools
from collections.abc import Callable

import numpy as np

from graphdial.runtime.arrays import Floats, as_constant
from graphdial.runtime.compiled import kernel

_TERMS = 8
_POINTS = np.cos(np.pi * (np.arange(_TERMS) + 0.5) / _TERMS)


class Piecewise:
    """A function from ``low`` to ``high``, both positive, and constant beyond them.

    Each doubling has 2 ** ``bits`` pieces. With the default, a power from −1 to 1 is right to one
    part in 10¹³.
    """

    def __init__(
        self, function: Callable[[Floats], Floats], low: float, high: float, bits: int = 4
    ) -> None:
        self._low, self._high, self._shift = low, float(np.nextafter(high, 0)), 52 - bits
        first, last = np.array([low, self._high]).view(np.int64) >> self._shift
        ends = (np.arange(first, last + 2) << self._shift).view(np.float64)
        values = function(ends[:-1, None] + np.diff(ends)[:, None] * ((1 + _POINTS) / 2))
        # Fitting the small differences from one value keeps rounding out of the other terms.
        terms = np.einsum("pv,tv->pt", values - values[:, :1], _fitting_matrix(), order="C")
        terms[:, 0] += values[:, 0]
        self._terms = terms

    def __call__(self, x: Floats) -> Floats:
        """Return the function of a vector."""
        x, values = as_constant(np.ascontiguousarray(x, float)), np.empty(len(x))
        _evaluate(self._terms, self._low, self._high, self._shift, x, values)
        return values


def normal_quantile(p: Floats) -> Floats:
    """Return Φ⁻¹(p), within 10⁻¹³."""
    return np.asarray(np.copysign(_normal_tables()[0](np.minimum(p, 1 - p)), p - 0.5))


def normal_cdf(z: Floats) -> Floats:
    """Return Φ(z), to one part in 10¹⁰ even far below the mean."""
    return _normal_tables()[1](z + 104)


@functools.cache
def _normal_tables() -> tuple[Piecewise, Piecewise]:
    from scipy.special import ndtr, ndtri

    # The shift puts all of Φ's range within one doubling, whose pieces are equally wide.
    return Piecewise(ndtri, 2.0**-1022, 0.5), Piecewise(lambda z: ndtr(z - 104), 66.75, 113, 13)


@functools.cache
def _fitting_matrix() -> Floats:
    return np.linalg.inv(np.vander(_POINTS, increasing=True))


@kernel
def _evaluate(
    terms: Floats, low: float, high: float, shift: int, x: Floats, values: Floats
) -> None:
    least, most = np.float64(low).view(np.int64), np.float64(high).view(np.int64)
    first, fraction, scale = least >> shift, (1 << shift) - 1, 2.0 ** (1 - shift)
    for index in range(len(x)):
        # Positive floats are in the order of their bits, and this keeps even a NaN in the table.
        bits = min(max(np.float64(x[index]).view(np.int64), least), most)
        c, t = terms[np.uint64((bits >> shift) - first)], (bits & fraction) * scale - 1
        square = t * t
        head = (c[0] + t * c[1]) + square * (c[2] + t * c[3])
        tail = (c[4] + t * c[5]) + square * (c[6] + t * c[7])
        values[index] = head + square * square * tail
