"""What a twin knows of its network's nodes and groups, and that at another size."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from graphdial.engine.groups.ties import IN, MUTUAL, OUT
from graphdial.models.tuned.degrees import whole_counts
from graphdial.models.tuned.part import LARGEST, Part
from graphdial.runtime.arrays import Array, Floats, Ints

STRAY, ON_ITS_OWN, IN_GIANT = range(3)
"""A group pools the small components, is in a large one, or is in the largest."""
LOWEST_LEVEL = -4.0
_EDGES_OF_A_LANE, _MOST_LANES = 16, 10
_LARGE_CLUMP = 6
_ROOM = 8
"""A shrunken group is merged with the next until it has this many times its mean degree."""
_ROUNDS_OF_SEATING = 12
_RATIO_OF_LIKE_DEGREES = 1.15


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Kinds(Part):
    """Sets of at least five like nodes, with their means. They are in order of group."""

    counts: Ints
    groups: Ints
    sides: Ints
    segments: Ints
    """−1 for a kind that pools rare segments."""
    degrees: Floats
    spreads: Floats
    """How widely their degrees are `fanned`."""
    leanings: Floats
    """`leaning` of their arcs."""
    clumps: Floats
    """The size of their clump, and the logarithm of its members' degrees."""
    mates: Floats
    gaps: Floats
    """The share of their clump that they are not joined to."""
    further: Floats
    """The share of their edges that lie in further clumps, and the size of those."""
    further_sizes: Floats
    away: Floats
    """The share of their edges that they make as guests, and how many they make on one visit."""
    bundles: Floats

    def __post_init__(self) -> None:
        self._table("counts", (None,), 0, 2**53, whole=True)
        shape = self.counts.shape
        self._table("groups", shape, 0, len(self.counts), whole=True)
        self._table("sides", shape, 0, 1, whole=True)
        self._table("segments", shape, -1, 2**16, whole=True)
        for name, least, most in (
            ("degrees", 0, LARGEST),
            ("spreads", 0, 8),
            ("leanings", -2, 2),
            ("clumps", 0, LARGEST),
            ("mates", 0, LARGEST),
            ("gaps", 0, 1),
            ("further", 0, 1),
            ("further_sizes", 0, LARGEST),
            ("away", 0, 1),
            ("bundles", 0, LARGEST),
        ):
            self._table(name, shape, least, most)
        if (np.diff(self.groups) < 0).any():
            raise ValueError("kinds must be in order of group")

    def taken(self, rows: Ints, **changes: Array) -> Self:
        """Return some rows, with some columns replaced."""
        columns = {field.name: getattr(self, field.name)[rows] for field in fields(self)}
        return replace(self, **columns | changes)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Groups(Part):
    """A network's communities, or their parts, and the edges that guests make in them."""

    communities: Ints
    standings: Ints
    """`STRAY`, `ON_ITS_OWN` or `IN_GIANT`, in that order."""
    closure: Floats
    """Their members' mean clustering, of triangles or for two modes of four-cycles."""
    levels: Floats
    """The knob for that."""
    open_shares: Floats
    """The share of their edges that lie in no triangle."""
    links: Ints
    """Rows of the guests' group, the hosts' group and the number of edges, in order."""

    def __post_init__(self) -> None:
        self._table("communities", (None,), 0, np.size(self.communities), whole=True)
        shape = self.communities.shape
        self._table("standings", shape, STRAY, IN_GIANT, whole=True)
        self._table("closure", shape, 0, 1)
        self._table("levels", shape, LOWEST_LEVEL, -LOWEST_LEVEL)
        self._table("open_shares", shape, 0, 1)
        self._table("links", (None, 3), 0, 2**53, whole=True)
        if self.links[:, :2].max(initial=-1) >= shape[0] or (np.diff(self.links[:, 0]) < 0).any():
            raise ValueError("links must name groups, and be in order of the guests' group")
        if (np.diff(self.standings) < 0).any():
            raise ValueError("groups must be in order of standing")

    def taken(self, rows: Ints, **changes: Array) -> Self:
        """Return some groups, given their links."""
        names = (field.name for field in fields(self) if field.name != "links")
        return replace(self, **{name: getattr(self, name)[rows] for name in names} | changes)


def leaning(stubs: Ints) -> Floats:
    """Return 1 for a node that only sends, −1 for one that only receives, and 0.3 for mutuals."""
    if stubs.shape[1] == 1:
        return np.zeros(len(stubs))
    found: Floats = (stubs[:, OUT] - stubs[:, IN] + 0.3 * stubs[:, MUTUAL]) / stubs.sum(1).clip(1)
    return found


def tiled(
    kinds: Kinds, groups: Groups, copies: int, random: np.random.Generator
) -> tuple[Kinds, Groups, Ints]:
    """Copy every group, and let each two that are linked pair their copies by a random shift.

    The copies of a group follow one another. The fitted group behind each is returned too.
    """
    count, turns = len(groups.communities), np.arange(copies)
    # The parts of one community stay together. A heavy link to another goes to several copies.
    one, other = groups.communities[groups.links[:, :2]].T
    lanes = (groups.links[:, 2] * (one != other) // _EDGES_OF_A_LANE).clip(
        1, min(copies, _MOST_LANES)
    )
    rows = np.arange(len(lanes)).repeat(lanes)
    lane = np.arange(len(rows)) - (lanes.cumsum() - lanes)[rows]
    (guests, hosts, edges), one, other = groups.links[rows].T, one[rows], other[rows]
    pairs = np.unique(
        np.minimum(guests, hosts) * count + np.maximum(guests, hosts), return_inverse=True
    )[1]
    shifts = random.integers(copies, size=len(rows))[pairs] + lane * (copies // lanes[rows])
    shifts *= np.sign(one - other)
    links = np.column_stack(
        [
            (guests[:, None] * copies + turns).ravel(),
            (hosts[:, None] * copies + (turns + shifts[:, None]) % copies).ravel(),
            ((edges + lane) // lanes[rows]).repeat(copies),
        ]
    )
    sources = np.arange(count).repeat(copies)
    communities = (groups.communities[:, None] * copies + turns).ravel()
    numbers = (kinds.groups[:, None] * copies + turns).ravel()
    order = numbers.argsort(kind="stable")
    return (
        kinds.taken(order // copies, groups=numbers[order]),
        groups.taken(
            sources, communities=communities, links=links[links[:, 0].argsort(kind="stable")]
        ),
        sources,
    )


def merged(kinds: Kinds, groups: Groups, scale: float) -> tuple[Kinds, Groups, Ints]:
    """Merge neighbouring groups that would be too small for their degrees at ``scale`` below 1."""
    sizes = np.bincount(kinds.groups, kinds.counts, len(groups.communities))
    ends = np.bincount(kinds.groups, kinds.counts * kinds.degrees, len(sizes))
    needs = np.minimum(sizes, _ROOM * ends / sizes.clip(1)).tolist()
    opens, held, needed = [], 0.0, 0.0
    for group, size in enumerate(sizes.tolist()):
        is_new = not group or groups.standings[group] != groups.standings[group - 1]
        opens.append(is_new or held >= 0.8 * needed)
        held, needed = (0, 0) if opens[-1] else (held, needed)
        held, needed = held + size * scale, max(needed, needs[group])
    numbers, sources = np.cumsum(opens) - 1, np.flatnonzero(opens)
    links = np.column_stack([numbers[groups.links[:, :2]], groups.links[:, 2]])
    communities = np.unique(groups.communities[sources], return_inverse=True)[1]
    return (
        kinds.taken(
            np.arange(len(kinds.counts)),
            groups=numbers[kinds.groups],
            counts=_thinned(kinds, scale),
        ),
        groups.taken(sources, communities=communities, links=links),
        sources,
    )


def _thinned(kinds: Kinds, scale: float) -> Ints:
    """Return counts that, once scaled down, keep a share of the large clumps whole."""
    sizes = np.where(kinds.clumps >= _LARGE_CLUMP, kinds.clumps.round(), 0).astype(np.int64)
    keys, cells = np.unique(sizes * len(sizes) + kinds.groups, return_inverse=True)
    seats, size = np.bincount(cells, kinds.counts), (keys // len(sizes)).clip(1)
    # From the largest down, so that what one size lacks is made up by the next.
    kept, owed = seats * scale, 0.0
    for cell in np.flatnonzero(size > 1)[::-1]:
        owed += kept[cell]
        kept[cell] = min(max(round(owed / size[cell]), 0) * size[cell], seats[cell])
        owed -= kept[cell]
    counts = whole_counts(kinds.counts * (kept / seats.clip(1))[cells] / scale)
    return counts if np.bincount(kinds.sides, counts).all() else kinds.counts


def dealt(
    kinds: Kinds, stubs: Ints, counts: Ints, sides: Ints, random: np.random.Generator
) -> tuple[Ints, Ints]:
    """Deal the rows of a degree histogram to kinds. Return each node's kind and row, by kind.

    Each seat wants a quantile of its kind's degrees, and gets the degree of the same rank.
    """
    degrees, of_kind, of_row = stubs.sum(axis=1), [], []
    for side in np.unique(sides[counts > 0]):
        here, rows = np.flatnonzero(kinds.sides == side), np.flatnonzero(sides == side)
        rows = rows[(-degrees[rows]).argsort(kind="stable")]
        rows = rows.repeat(counts[rows])
        seats = whole_counts(kinds.counts[here] * (len(rows) / kinds.counts[here].sum()))
        wanted = kinds.degrees[here].repeat(seats) * fanned(kinds.spreads[here], seats)
        wanted *= 1 + 0.01 * random.random(len(rows))
        takers = here.repeat(seats)[(-wanted).argsort()]
        if stubs.shape[1] > 1:
            bins = np.floor(np.log1p(degrees[rows]) / np.log(_RATIO_OF_LIKE_DEGREES))
            wanted = kinds.leanings[takers] + 0.01 * random.random(len(rows))
            rows[np.lexsort((wanted, bins))] = rows[np.lexsort((leaning(stubs)[rows], bins))]
        of_kind.append(takers)
        of_row.append(rows)
    order = np.concatenate(of_kind).argsort(kind="stable")
    return np.concatenate(of_kind)[order], np.concatenate(of_row)[order]


def with_every_segment(
    segments: Ints,
    degrees: Ints,
    sides: Ints,
    shares: Floats,
    volumes: Floats,
    random: np.random.Generator,
) -> Ints:
    """Give the nodes of pooled kinds, and those too many in their own, the segments still short.

    Segments get their ``shares`` of the nodes, and nearly their ``volumes``, the shares of the
    degrees. Those of side 0 come first.
    """
    if len(shares) == 1:
        return 0 * segments
    wanted = whole_counts(shares * (len(segments) / shares.sum()))
    held, volume = (np.bincount(segments + 1, x, len(wanted) + 1)[1:] for x in (None, degrees))
    # Those who leave a segment are the nearest to the degree that sets its volume right.
    leaving = (volume - volumes * degrees.sum()) / (held - wanted).clip(1)
    unlike = np.abs(degrees - leaving[segments]) + random.random(len(segments))
    order = np.lexsort((-unlike, segments))
    places = np.arange(len(order)) - segments[order].searchsorted(segments[order])
    loose = order[places >= np.append(wanted, 0)[segments[order]]]
    short = (wanted - held).clip(0)
    segments, seats = segments.copy(), np.arange(len(wanted)).repeat(short)
    loose = loose[np.lexsort((degrees[loose], sides[loose]))]
    is_right = (wanted.cumsum() - wanted / 2 > np.count_nonzero(sides == 0))[seats]
    lots, claims = random.standard_normal(len(seats)), np.zeros(len(wanted))
    for step in np.linspace(2, 0.2, _ROUNDS_OF_SEATING):
        segments[loose] = seats[np.lexsort((claims[seats] + lots, is_right))]
        lacking = volumes * degrees.sum() - np.bincount(segments, degrees, len(wanted))
        claims += step * (lacking / (short * degrees.mean() + 1)).clip(-1, 1)
    return segments


def fanned(spreads: Floats, seats: Ints) -> Floats:
    """Return, kind by kind, the quantiles of a log-logistic law with a mean of 1."""
    kinds = np.arange(len(seats)).repeat(seats)
    shares = (np.arange(len(kinds)) + 0.5 - (seats.cumsum() - seats)[kinds]) / seats[kinds]
    values = (shares / (1 - shares)) ** spreads[kinds]
    fan: Floats = values * seats[kinds] / np.bincount(kinds, values, len(seats))[kinds]
    return fan
