"""Draw a solved graph, one tile at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from graphdial.engine.draw import Draw, even_share, region_count
from graphdial.engine.solved.backbone import add_backbone
from graphdial.engine.solved.crossing import Crossing, crossing_of, spanned_nodes
from graphdial.engine.solved.proposals import Proposer
from graphdial.engine.solved.recipe import Recipe
from graphdial.engine.solved.remainder import remainder, spoils_distribution
from graphdial.engine.solved.ring import Members, Ring
from graphdial.engine.solved.tiling import tiling_for
from graphdial.engine.solved.weights import Solver
from graphdial.engine.spatial.regions import most_regions
from graphdial.engine.spatial.sampler import Sorted
from graphdial.engine.streams import stream_key
from graphdial.runtime.arrays import Array, Edges, Floats, Ints
from graphdial.runtime.memory import require_memory
from graphdial.runtime.progress import tracked
from graphdial.runtime.threads import in_order, thread_count

Result = TypeVar("Result")

_BYTES_AN_EDGE_OF_A_TILE = 130
_HARMLESS_SHORTFALL = 0.001


class Problem(NamedTuple):
    """One tile, with the pairs that are proposed within it."""

    tile: int
    members: Members
    crossing: Crossing
    pairs: Edges
    scores: Floats


class Solved(NamedTuple):
    """One tile, solved."""

    members: Members
    weights: Floats
    chunks: list[Edges]


class SolvedDraw(Draw):
    """The graph that a recipe makes. Finding its marks solves it again, on ``threads``."""

    def __init__(self, recipe: Recipe, seed: int, threads: int | None = None) -> None:
        self.recipe, self.seed, self.threads = recipe, seed, threads
        tiling = tiling_for(recipe)
        self.ring = Ring(recipe, tiling.tiles, seed)
        self.n = self.ring.n
        self.expected_edges = float(recipe.census.degrees @ recipe.census.counts) / 2
        require_memory(
            _BYTES_AN_EDGE_OF_A_TILE * self.expected_edges / self.ring.tiles,
            f"solving the weights for {self.expected_edges:,.0f} edges",
            "clustering lets it go piece by piece, and SoftConfiguration needs no solving per node",
        )
        self.proposer = Proposer(recipe, self.ring, seed, stubs=tiling.stubs)

    def chunks(self, threads: int | None) -> Iterator[Edges]:
        for solved in self.for_each_tile(self.solve, threads):
            yield from solved.chunks

    def marks(self) -> Mapping[str, Array]:
        weight, position, clump = np.empty(self.n), np.empty(self.n), np.empty(self.n, np.int64)
        for members, weights, _ in self.for_each_tile(self.solve, self.threads):
            ids, means = self.ring.ids_of(members.numbers), self.recipe.census.mean_free_degrees
            weight[ids], position[ids] = weights * means[members.classes], members.positions
            clump[ids] = ids[members.clumps - members.first]
        community = self.ring.community_at(position)
        return {
            "weight": weight,
            "position": position[:, None],
            "clump": clump,
            "community": community,
        }

    def classes(self) -> Ints:
        """Return each node's class, by id."""
        numbers, found = np.arange(self.n), np.empty(self.n, np.int32)
        found[self.ring.ids_of(numbers)] = self.ring.classes_of(numbers)
        return found

    @property
    def regions(self) -> int:
        return region_count(self.expected_edges, most_regions(self.ring.tiles))

    def hubs(self, region: int) -> dict[int, Sorted]:
        numbers = even_share(self.ring.tiles, region, self.regions)
        return {number: self.proposer.hubs(number) for number in numbers}

    def region_chunks(self, region: int, hubs: Sequence[dict[int, Sorted]]) -> Iterator[Edges]:
        numbers = even_share(self.ring.tiles, region, self.regions)
        own = {number: self.proposer.sorted(number) for number in numbers}
        border = set().union(*map(self.proposer.border, own.values()))
        found: dict[int, list[Edges]] = {number: [] for number in numbers}
        for number, its_hubs in (entry for share in hubs for entry in share.items()):
            other = own.get(number) or (
                self.proposer.sorted(number) if number in border else its_hubs
            )
            for target in numbers:
                found[target] += self.proposer.between(own[target], other)
        for number in numbers:
            yield from self.solve(self._pose(own[number], found.pop(number), 1)).chunks

    def for_each_tile(
        self, work: Callable[[Problem], Result], threads: int | None
    ) -> Iterator[Result]:
        """Pose each tile's problem, and yield what ``work`` makes of it."""
        tiles = list(in_order(self.proposer.sorted, range(self.ring.tiles), threads))
        threads_a_tile = max(thread_count(threads) // len(tiles), 1)

        def work_on(own: Sorted) -> Result:
            found = (pairs for other in tiles for pairs in self.proposer.between(own, other))
            return work(self._pose(own, found, threads_a_tile))

        return tracked("Drawing edges", in_order(work_on, tiles, threads), len(tiles))

    def solve(self, problem: Problem, solver_for: Callable[..., Solver] = Solver) -> Solved:
        """Solve one tile's weights, and list its edges."""
        tile, members, crossing, pairs, scores = problem
        ids, (near, far) = self.ring.ids_of(members.numbers), crossing
        wanted = np.maximum(members.degrees - np.bincount(near, minlength=len(ids)), 0)
        solver = solver_for(pairs, scores, wanted, members.weights).solve()
        if (spanned := spanned_nodes(self.ring, members, wanted, crossing)).any():
            weights = solver.weights
            del solver
            with_tree = add_backbone(pairs, scores, weights, wanted, spanned, members)
            solver = solver_for(*with_tree, wanted, weights).solve()
        chunks = []
        # Stubs leave so little to solve for that many nodes have no partner with room.
        missing = members.degrees.sum() - len(near) - (wanted + solver.surplus).sum()
        is_short = self.proposer.has_stubs and missing > _HARMLESS_SHORTFALL * members.degrees.sum()
        if is_short or spoils_distribution(solver.surplus, wanted):
            # Nodes inside and outside the large component are kept too far apart to pair.
            places = members.positions + 2 * self.recipe.census.connected[members.classes]
            extra = remainder(stream_key(self.seed, f"remainder {tile}"), solver, places)
            chunks.append(ids[extra[self.proposer.standing(extra, members.first)]])
        # An edge between two tiles is written by the later one.
        ours = far < members.first
        outward = np.column_stack([ids[near[ours]], self.ring.ids_of(far[ours])])
        return Solved(members, solver.weights, [*chunks, solver.edges(ids), outward])

    def _pose(self, own: Sorted, between_tiles: Iterable[Edges], threads: int) -> Problem:
        members = self.ring.members(tile := own.tile.number)
        inside, outside = self.proposer.matched(tile, members)
        crossing = crossing_of(self.ring, tile, members, [*between_tiles, outside])
        pairs, scores = self.proposer.within(own, members, inside, threads)
        return Problem(tile, members, crossing, pairs, scores)
