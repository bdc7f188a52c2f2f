"""How many tiles a solved graph can be cut into without spoiling its degrees."""

import math
from typing import NamedTuple

import numpy as np

from graphdial.engine.solved.recipe import Recipe
from graphdial.engine.solved.stubs import for_stubs
from graphdial.runtime.arrays import Floats

_EDGES_A_TILE = 2**18
_MOST_OVERFILLED = 0.003
"""The share of the nodes that may get more than their degree from other tiles."""
_FEWEST_EDGES_FOR_STUBS, _LARGE_TILE = 30_000_000, 2**23
_MOST_BLURRED = 0.2
"""Roughly, the share of the nodes that stubs may leave one edge off their degree."""


class Tiling(NamedTuple):
    """How many tiles there are, and whether shortcuts are matched from stubs."""

    tiles: int
    stubs: bool = False


def tiling_for(recipe: Recipe) -> Tiling:
    """Return as many tiles as keep each in the cache, unless too many edges would cross."""
    census = recipe.census
    edges = float(census.degrees @ census.counts) / 2
    most = min(edges / _EDGES_A_TILE, math.sqrt(census.counts.sum()) / 24, edges**0.5 / 100)
    tiles = _fewer_until_they_fit(recipe, most, np.zeros(len(census.sizes)))
    if edges > _FEWEST_EDGES_FOR_STUBS and edges / tiles > _LARGE_TILE and _suits_stubs(recipe):
        bands = recipe._replace(shortcuts=np.zeros_like(recipe.shortcuts))
        if (more := _fewer_until_they_fit(bands, most, recipe.shortcut_degrees)) > tiles:
            return Tiling(more, stubs=True)
    return Tiling(tiles)


def _suits_stubs(recipe: Recipe) -> bool:
    """Stubs know nothing of backbones, and hubs that touch most nodes blur their count."""
    census, chances = recipe.census, recipe.shortcuts
    repeats = -np.log1p(-chances * for_stubs(recipe)) - chances
    variances = np.where(for_stubs(recipe), repeats, chances * (1 - chances)) * census.partners
    blurred = np.average(np.minimum(variances.sum(axis=1), 1), weights=census.sizes)
    return bool(not census.connected.any() and blurred <= _MOST_BLURRED)


def _fewer_until_they_fit(recipe: Recipe, most: float, taken: Floats) -> int:
    tiles = 1 << int(math.log2(max(most, 1)))
    while tiles > 1 and _overfilled(recipe, tiles, taken) > _MOST_OVERFILLED:
        tiles //= 2
    return tiles


def _overfilled(recipe: Recipe, tiles: int, taken: Floats) -> float:
    """``taken`` is the degree, by class, that stubs have filled already."""
    census, crossing = recipe.census, recipe.shortcuts * (1 - 1 / tiles)
    for band in recipe.bands:
        widths = np.minimum(band.reach, 0.5) * tiles
        crossing = crossing + band.share * np.where(widths < 1, widths / 2, 1 - 0.5 / widths)
    crossing = crossing * (1 + recipe.same_side) / 2
    mean = np.maximum((crossing * census.partners).sum(axis=1)[census.classes], 1e-12)
    # The Poisson tail past the free degree: its first term, and a geometric series for the rest.
    over = np.ceil((census.free_degrees - taken[census.classes]).clip(0)) + 1
    log_factorial = (over + 0.5) * np.log(over) - over + math.log(2 * math.pi) / 2
    first_term = np.exp(over * np.log(mean) - mean - log_factorial)
    tail = first_term / np.maximum(1 - mean / (over + 1), 1e-9)
    return float(np.average(np.where(mean < over, np.minimum(tail, 1), 1), weights=census.counts))
