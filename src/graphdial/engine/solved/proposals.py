"""The pairs that the samplers offer to a solved graph."""

import operator
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from graphdial.engine.rules.affinity import Affinity
from graphdial.engine.solved.recipe import Recipe
from graphdial.engine.solved.ring import Members, Ring
from graphdial.engine.solved.shortcuts import shortcuts
from graphdial.engine.solved.stubs import Stubs, deal_stubs, for_stubs, matched_pairs
from graphdial.engine.spatial.regions import lightest_hub
from graphdial.engine.spatial.sampler import Job, Sorted, SpatialDraw
from graphdial.engine.spatial.tile import tile_gap
from graphdial.engine.streams import Key, stream_key, uniform, word
from graphdial.runtime.arrays import Array, Edges, Floats, Ints
from graphdial.runtime.compiled import kernel
from graphdial.runtime.threads import in_order

_PIECES = 2
"""Each band is searched in pieces, which lets threads share a graph of one tile."""
_ROUNDING = 1 + 2.0**-12


class Proposer:
    """Runs the spatial sampler for each band, and the block sampler's skips for shortcuts."""

    def __init__(self, recipe: Recipe, ring: Ring, seed: int, *, stubs: bool) -> None:
        self.has_stubs, self._with_all_shortcuts = stubs, recipe
        self.slack = (census := recipe.census).slack
        if stubs:
            self.slack = census.slack_for(census.mean_free_degrees - recipe.shortcut_degrees)
            recipe = recipe._replace(shortcuts=recipe.shortcuts * ~for_stubs(recipe))
        self.recipe, self.ring, self.seed = recipe, ring, seed
        self.generous = self._draws(self.slack)
        self.plain = self._draws(1.0) if ring.tiles > 1 else []
        self.has_sides = bool(recipe.same_side.min() < 1)

    def sorted(self, number: int, lightest: int = 0) -> Sorted:
        """Make one tile's nodes, from the class ``lightest`` up, ready to be searched."""
        # On a circle one order serves every band, and only a band that skips adds boxes to it.
        return max(self.generous, key=lambda draw: draw.skips).sorted(number, lightest)

    def hubs(self, number: int) -> Sorted:
        """Make the few nodes of a tile that distant tiles are likely to reach."""
        return self.sorted(number, self._lightest_hub)

    def border(self, own: Sorted) -> set[int]:
        """Return the tiles in which a tile's nodes can reach more than the `hubs`."""
        present, tiles = np.diff(own.tile.layer_starts) > 0, self.ring.tiles
        reach = self._farthest[present, : self._lightest_hub].max(initial=-1)
        return {other for other in range(tiles) if tile_gap(own.tile.number, other, tiles) <= reach}

    def matched(self, tile: int, members: Members) -> tuple[Edges, Edges]:
        """Return a tile's shortcuts from stubs: those that stay, numbered from 0, and the rest."""
        if not self.has_stubs:
            return np.empty((0, 2), np.int32), np.empty((0, 2), np.int32)
        pairs = matched_pairs(self._stubs, tile, self.ring.n)
        stays = members.holds(pairs[:, 1])
        inside, outside = pairs.compress(stays, axis=0), pairs.compress(~stays, axis=0)
        return _numbered_from(members.first, inside), outside

    def within(
        self, own: Sorted, members: Members, matched: Edges, threads: int | None
    ) -> tuple[Edges, Floats]:
        """Return pairs of one tile, numbered from its first node, and their scores.

        There are enough for the weights to move by the ``slack``. Clumps' edges and those
        that were ``matched`` score 0.
        """
        jobs = [partial(self._shortcuts_within, own.tile.number, members)]
        for band, draw in zip(self.recipe.bands, self.generous, strict=True):
            for piece in range(_PIECES):
                job = Job(own.tile.number, [own.tile.number], piece, _PIECES)
                jobs.append(partial(_near_pairs, draw, band.reach, own, members, job))
        fixed = np.concatenate([members.clump_edges, matched])
        certain = fixed, np.zeros(len(fixed), np.float32)
        found = zip(certain, *in_order(operator.call, jobs, threads), strict=True)
        all_pairs, all_scores = map(np.concatenate, found)
        if not self.has_sides:
            return all_pairs, all_scores
        standing = self.standing(all_pairs, members.first)
        standing[: len(fixed)] = True
        return all_pairs.compress(standing, axis=0), all_scores[standing]

    def between(self, own: Sorted, other: Sorted) -> Iterator[Edges]:
        """Yield the pairs joined between two different tiles. A pair may come more than once."""
        one, two = own.tile.number, other.tile.number
        if one == two:
            return
        found = [self._shortcuts(self.recipe.shortcuts, one, two)]
        for draw in self.plain:
            for source, target in (own, other), (other, own):
                if tile_gap(one, two, self.ring.tiles) <= draw.reach_of(source.tile):
                    job = Job(target.tile.number, [source.tile.number], 0, 1)
                    found.append(draw.run({one: own, two: other}, job))
        for pairs in found:
            yield pairs[self.standing(pairs)] if self.has_sides else pairs

    def standing(self, pairs: Edges, first: int = 0) -> Array:
        """Tell which pairs, numbered from ``first``, join the two sides or stand without."""
        numbers, standing = np.add(pairs, first, dtype=np.int64), np.empty(len(pairs), bool)
        chances = self.recipe.same_side[tuple(self.ring.classes_of(numbers).T)]
        _toss_same_side(stream_key(self.seed, "sides"), numbers, chances, standing)
        return standing

    def _shortcuts_within(self, tile: int, members: Members) -> tuple[Edges, Floats]:
        chances = np.minimum(self.recipe.shortcuts * self.slack, 1)
        pairs = _numbered_from(members.first, self._shortcuts(chances, tile, tile))
        highest = chances / self.recipe.shortcuts.clip(1e-300)
        key, scores = stream_key(self.seed, f"scores {tile}"), np.empty(len(pairs), np.float32)
        _score_by_chance(key, pairs, members.classes, highest, scores)
        return pairs, scores

    def _shortcuts(self, chances: Floats, one: int, other: int) -> Edges:
        return shortcuts(stream_key(self.seed, "shortcuts"), self.ring.firsts, chances, one, other)

    def _draws(self, slack: Floats | float) -> list[SpatialDraw]:
        return [
            SpatialDraw(
                Affinity(band.reach * slack, band.keep, certain=bool(band.keep.min() == 1)),
                self.ring,
                int(stream_key(self.seed, f"band {index}")),
            )
            for index, band in enumerate(self.recipe.bands)
        ]

    @cached_property
    def _stubs(self) -> Stubs:
        # These tables are large, so a cluster's workers make their own.
        return deal_stubs(self._with_all_shortcuts, self.ring, stream_key(self.seed, "stubs"))

    @cached_property
    def _farthest(self) -> Floats:
        """[a, b]: the distance beyond which no band joins two tiles' nodes of these classes."""
        heaviest = self.ring.layers.high * _ROUNDING
        reach: Floats = np.max([band.reach for band in self.recipe.bands], axis=0)
        return np.maximum(reach, reach.T) * np.outer(heaviest, heaviest)

    @cached_property
    def _lightest_hub(self) -> int:
        return lightest_hub(self.ring, self._farthest.max(axis=1))


def _near_pairs(
    draw: SpatialDraw, reach: Floats, own: Sorted, members: Members, job: Job
) -> tuple[Edges, Floats]:
    pairs = _numbered_from(members.first, draw.run({job.target: own}, job))
    scores = np.empty(len(pairs), np.float32)
    _score_by_distance(pairs, members.classes, members.positions, reach, scores)
    return pairs, scores


def _numbered_from(first: int, pairs: Edges) -> Edges:
    pairs -= first
    return pairs.astype(np.int32, copy=False)


@kernel
def _score_by_distance(
    pairs: Ints, classes: Ints, positions: Floats, reach: Floats, scores: Floats
) -> None:
    for pair in range(len(pairs)):
        one, other = np.uint32(pairs[pair, 0]), np.uint32(pairs[pair, 1])
        apart = abs(positions[one] - positions[other])
        a, b = np.uint32(classes[one]), np.uint32(classes[other])
        scores[pair] = min(apart, 1 - apart) / reach[a, b]


@kernel
def _score_by_chance(key: Key, pairs: Ints, classes: Ints, highest: Floats, scores: Floats) -> None:
    for pair in range(len(pairs)):
        a, b = classes[np.uint32(pairs[pair, 0])], classes[np.uint32(pairs[pair, 1])]
        scores[pair] = uniform(key, pair) * highest[np.uint32(a), np.uint32(b)]


@kernel
def _toss_same_side(key: Key, pairs: Edges, chances: Floats, standing: Array) -> None:
    for pair in range(len(pairs)):
        low, high = min(pairs[pair, 0], pairs[pair, 1]), max(pairs[pair, 0], pairs[pair, 1])
        standing[pair] = (high - low) & 1 or uniform(word(key, low), high) < chances[pair]
