"""What the tests of the block sampler share."""

import math

import numpy as np
from scipy import stats

import graphdial as gd


def power_law_degrees(n, mean, seed=0):
    weights = gd.Pareto(alpha=1.5).upper_quantile((np.arange(n) + 0.5) / n)
    return np.random.default_rng(seed).permutation(weights * mean / weights.mean())


def assert_standard_normal(surplus, variance):
    """Each total must be within chance of its mean, and so must their spread and their sum."""
    assert np.all(np.abs(surplus[variance == 0]) < 1e-6)
    z = surplus[variance > 10] / np.sqrt(variance[variance > 10])
    assert np.abs(z).max() < stats.norm.isf(1e-5 / len(z)) + 0.5
    assert 1e-4 < stats.chi2.cdf(np.sum(z**2), len(z)) < 1 - 1e-4
    assert abs(surplus.sum()) < 4 * math.sqrt(variance.sum())


def drawn_both_ways(model, n, count):
    """Yield graphs drawn one by one, and then as many from an ensemble's batches."""
    yield from (model.sample(n, rng=seed) for seed in range(count // 2))
    yield from model.ensemble(count // 2, n, rng=1)
