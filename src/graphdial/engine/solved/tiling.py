"""How many tiles a solved graph can be cut into without spoiling its degrees."""

import math

import numpy as np

from graphdial.engine.solved.recipe import Recipe

_EDGES_A_TILE = 2**18
_MOST_OVERFILLED = 0.003
"""The share of the nodes that may get more than their degree from other tiles."""


def tiles_for(recipe: Recipe) -> int:
    """Return as many tiles as keep each in the cache, unless too many edges would cross."""
    census = recipe.census
    edges = float(census.degrees @ census.counts) / 2
    most = min(edges / _EDGES_A_TILE, math.sqrt(census.counts.sum()) / 24, edges**0.5 / 100)
    tiles = 1 << int(math.log2(max(most, 1)))
    while tiles > 1 and _overfilled(recipe, tiles) > _MOST_OVERFILLED:
        tiles //= 2
    return tiles


def _overfilled(recipe: Recipe, tiles: int) -> float:
    census, crossing = recipe.census, recipe.shortcuts * (1 - 1 / tiles)
    for band in recipe.bands:
        widths = np.minimum(band.reach, 0.5) * tiles
        crossing = crossing + band.share * np.where(widths < 1, widths / 2, 1 - 0.5 / widths)
    crossing = crossing * (1 + recipe.same_side) / 2
    mean = np.maximum((crossing * census.partners).sum(axis=1)[census.classes], 1e-12)
    # The Poisson tail past the free degree: its first term, and a geometric series for the rest.
    over = np.ceil(census.free_degrees) + 1
    log_factorial = (over + 0.5) * np.log(over) - over + math.log(2 * math.pi) / 2
    first_term = np.exp(over * np.log(mean) - mean - log_factorial)
    tail = first_term / np.maximum(1 - mean / (over + 1), 1e-9)
    return float(np.average(np.where(mean < over, np.minimum(tail, 1), 1), weights=census.counts))
