"""The spatial rules restated over all pairs, in double precision, and checks against them."""

import numpy as np


def distances(positions, max_norm=False):
    gaps = np.abs(positions[:, None] - positions[None])
    gaps = np.minimum(gaps, 1 - gaps)
    return gaps.max(axis=-1) if max_norm else np.sqrt((gaps**2).sum(axis=-1))


def girg_chances(marks, scale, temperature=0, max_norm=False):
    weights, dimension = marks["weight"], marks["position"].shape[1]
    volumes = distances(marks["position"], max_norm) ** dimension
    reaches = scale * np.outer(weights, weights)
    if temperature == 0:
        return 1.0 * (volumes <= reaches)
    return (reaches / np.maximum(volumes, reaches)) ** (1 / temperature)


def colas_chances(marks, *, heavy_tail, linear_link, dimension, rho, lam, kernel):
    products = np.outer(marks["weight"], marks["weight"])
    ranges = (rho / len(products) * (products if heavy_tail else 1)) ** (1 / dimension)
    pulls = lam / rho * kernel(distances(marks["position"], kernel.norm == "max") / ranges)
    pulls = pulls if heavy_tail else pulls * products
    return np.minimum(pulls, 1) if linear_link else -np.expm1(-pulls)


def hyperbolic_chances(radii, angles, radius, temperature):
    sines = np.sin((angles[:, None] - angles) / 2)
    across = 2 * np.outer(np.sinh(radii), np.sinh(radii)) * sines**2
    lengths = np.arccosh(np.cosh(radii[:, None] - radii) + across)
    if temperature == 0:
        return 1.0 * (lengths <= radius)
    return np.exp(-np.logaddexp(0, (lengths - radius) / (2 * temperature)))


def pair_codes(edges, n):
    """Return one sorted number an edge, having checked that none is a loop or a repeat."""
    low, high = np.sort(edges, axis=1).astype(np.int64).T
    codes = np.sort(low * n + high)
    assert (low < high).all()
    assert (np.diff(codes) > 0).all()
    return codes


def assert_same_edges(edges, chances):
    np.testing.assert_array_equal(
        pair_codes(edges, len(chances)), np.flatnonzero(np.triu(chances, 1))
    )


def assert_frequencies(edges_for_seed, chances, samples=150):
    """Check how often each pair is joined, within 4.5 standard errors."""
    n = len(chances)
    counts = np.zeros(n * n)
    for seed in range(samples):
        counts[pair_codes(edges_for_seed(seed), n)] += 1
    upper = np.triu_indices(n, 1)
    counts, chances = counts.reshape(n, n)[upper], chances[upper]
    assert not counts[chances == 0].any()
    assert (counts[chances == 1] == samples).all()
    misses, variances = counts - samples * chances, samples * chances * (1 - chances)

    # Totals by size of probability reveal a bias, in all pairs or in the unlikely ones alone.
    bands = np.digitize(
        chances, [1e-4, 1e-3, 1 / 200, 1 / 128, 1 / 80, 1 / 48, 0.03, 1 / 16, 0.2, 0.5, 0.9]
    )
    errors = np.sqrt(np.bincount(bands, variances) + 1)
    assert (np.abs(np.bincount(bands, misses)) < 4.5 * errors).all()
    assert abs(misses.sum()) < 4.5 * np.sqrt(variances.sum() + 1)

    # The spread of single pairs reveals any that are favoured or never reached.
    telling = variances > 0.5
    squares, variances = misses[telling] ** 2 / variances[telling], variances[telling]
    assert abs((squares - 1).sum()) <= 4.5 * np.sqrt((2 + 1 / variances).sum())
