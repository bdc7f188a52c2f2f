"""The law of a column of numbers, kept without any one of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from graphdial.models.tuned.part import FEWEST_NODES, Part
from graphdial.runtime.arrays import Array, Floats, Ints
from graphdial.runtime.checks import real_number

_MOST_DECIMALS = 6


@dataclass(frozen=True, kw_only=True, eq=False)
class Quantiles(Part):
    """Sorted numbers, cut into runs of which only the length and the mean are kept.

    The quantile function is flat over a run of equal numbers, and joins the middles of the others.
    """

    means: Floats
    counts: Ints
    tied: Array
    """Whether each run is of one value."""
    step: float = 0.0
    """If above 0, every number is a multiple of it."""

    def __post_init__(self) -> None:
        means = self._table("means")
        if not len(means) or (np.diff(means) < 0).any():
            raise ValueError(f"means must be one or more rising numbers, not {means!r:.80}")
        self._counts("counts", means.shape)
        tied = self._table("tied", means.shape, 0, 1) > 0
        self._settle(tied=tied, step=real_number("step", self.step, at_least=0))

    @classmethod
    def of(cls, numbers: Array, runs: int = 256, shortest: int = FEWEST_NODES) -> Self:
        """Cut numbers into even runs, with shorter ones in the tails and one for each common value.

        A few strays beside a common value count as that value.
        """
        ordered, size = np.sort(numbers), len(numbers)
        distinct, firsts, repeats = np.unique(ordered, return_index=True, return_counts=True)
        tail = np.geomspace(1, size / 2, runs // 6 + 1)
        places = np.r_[np.linspace(0, size, runs + 1), tail, size - tail]
        is_common = repeats >= max(shortest, size / (8 * runs))
        offered = np.r_[firsts[firsts.searchsorted(places, "right") - 1], firsts[is_common]]
        cuts = [0]
        for cut in np.union1d(offered, (firsts + repeats)[is_common]).tolist():
            if cuts[-1] + shortest <= cut <= size - shortest:
                cuts.append(cut)
        counts = np.diff(cuts, append=size)
        middle = firsts.searchsorted(cuts + counts // 2, "right") - 1
        tied = (repeats[middle] >= shortest) & (counts - repeats[middle] < shortest)
        means = np.where(tied, distinct[middle], np.add.reduceat(ordered / 1, cuts) / counts)
        step = _common_step(distinct) if len(distinct) > 1 else 0.0
        return cls(means=np.sort(means), counts=counts, tied=tied, step=step)

    def at(self, shares: Floats) -> Floats:
        """Return the numbers below which these shares of all the numbers lie."""
        if self.tied.all() and (size := self.counts.sum()) <= 4 * len(shares):
            # Looking a number up is much quicker than searching for its run.
            places = np.minimum((shares * size).astype(np.intp), size - 1)
            return np.asarray(self.means.repeat(self.counts).take(places))
        found = np.interp(shares, *self._knots)
        if self.step >= 1:
            return np.asarray(np.round(found / self.step) * self.step)
        return np.asarray(
            np.round(found / self.step) / round(1 / self.step) if self.step else found
        )

    def dealt(self, scores: Floats) -> Floats:
        """Return evenly spaced quantiles, in the order of the scores."""
        numbers = np.empty(len(scores))
        numbers[scores.argsort()] = self.at((np.arange(len(scores)) + 0.5) / max(len(scores), 1))
        return numbers

    @property
    def _knots(self) -> tuple[Floats, Floats]:
        ends = self.counts.cumsum() / self.counts.sum()
        inset = ~self.tied * np.diff(ends, prepend=0) / 2
        shares = np.column_stack([np.r_[0, ends[:-1]] + inset, ends - inset]).ravel()
        return np.maximum.accumulate(shares), self.means.repeat(2)


def mid_ranks(values: Array) -> Floats:
    """Return the share of values below each, equal ones counting half."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(((counts.cumsum() - counts / 2) / max(len(values), 1))[codes])


def normal_scores(values: Array) -> Floats:
    """Return the mean of a standard normal over the stretch of ranks that each value takes."""
    from scipy.special import ndtri

    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    density = np.exp(-(ndtri(np.r_[0, counts.cumsum()] / max(len(values), 1)) ** 2) / 2)
    return np.asarray((-np.diff(density) * len(values) / counts / np.sqrt(2 * np.pi))[codes])


def scores_or_zeros(numbers: Array) -> Floats:
    """Return `normal_scores`, with 0 for each NaN."""
    scores, is_there = np.zeros(len(numbers)), numbers == numbers
    scores[is_there] = normal_scores(numbers[is_there])
    return scores


def _common_step(distinct: Array) -> float:
    """Return the greatest common divisor of whole numbers, or the last decimal place of others."""
    if np.abs(distinct).max() >= 2.0**63:
        return 0.0
    if (distinct % 1 == 0).all():
        return float(np.gcd.reduce(distinct.astype(np.int64)))
    places = (d for d in range(1, _MOST_DECIMALS + 1) if (distinct.round(d) == distinct).all())
    return next((10.0**-d for d in places), 0.0)
