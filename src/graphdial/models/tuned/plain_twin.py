"""A twin of a network that is known only by its degrees and a few figures."""

from typing import Any

import numpy as np

from graphdial.models.tuned.classes import EVEN_CLASSES, Mixing, degree_classes
from graphdial.models.tuned.search import calibrated_twin, level_for
from graphdial.models.tuned.structure import IN_GIANT, ON_ITS_OWN, STRAY, Groups, Kinds
from graphdial.models.tuned.twin import Twin
from graphdial.runtime.arrays import Array, Ints


def plain_twin(
    degrees: Ints,
    counts: Ints,
    *,
    clumps: Array | None = None,
    is_in_giant: Array | None = None,
    threads: int | None = None,
    **fields: Any,
) -> Twin:
    """Return the twin, with no communities, of ``counts`` nodes of each degree.

    Parameters
    ----------
    clumps, is_in_giant
        By row: the size of the nodes' clump, and whether they are in the largest component.
    fields
        Any of a `Twin`'s figures, ``tail_index`` and ``communities``. Figures that no graph has
        together are approached as nearly as can be.
    """
    rows, zeros = np.flatnonzero(counts), np.zeros(np.count_nonzero(counts), np.int64)
    standings = (
        zeros + ON_ITS_OWN if is_in_giant is None else np.where(is_in_giant[rows], IN_GIANT, STRAY)
    )
    rows, (standings, groups) = (
        rows[standings.argsort()],
        np.unique(np.sort(standings), return_inverse=True),
    )
    degrees, counts = degrees[rows], counts[rows]
    classes = degree_classes(degrees[:, None], counts, zeros, *EVEN_CLASSES)
    count, by_rank = int(classes.max(initial=0)) + 1, fields.get("assortativity") is None
    mixing = Mixing(degrees, counts, classes, np.ones((count, count)), by_rank)
    aim = fields.get("rank_assortativity" if by_rank else "assortativity")
    affinity = mixing.neutral if aim is None else mixing.aimed_at(aim)
    ends, none = mixing.ends(affinity), np.zeros(len(standings))
    sizes = zeros + 1 if clumps is None else clumps[rows]
    unknown: dict[str, Any] = dict.fromkeys(
        (
            "sides",
            "segments",
            "spreads",
            "leanings",
            "mates",
            "gaps",
            "away",
            "bundles",
            "further",
            "further_sizes",
        ),
        zeros,
    )
    model = Twin(
        n=int(counts.sum()),
        degrees=degrees[:, None],
        counts=counts,
        classes=classes,
        kinds=Kinds(
            counts=counts, groups=groups, degrees=1.0 * degrees, clumps=1.0 * sizes, **unknown
        ),
        groups=Groups(
            communities=0 * standings,
            standings=standings,
            closure=none,
            levels=none,
            open_shares=none,
            links=np.empty((0, 3), np.int64),
        ),
        class_ends=ends[None] / max(ends.sum(), 1),
        segment_counts=np.array([counts.sum()]),
        segment_ends=np.ones((1, 1, 1)),
        affinity=np.array([[affinity]] * 2),
        segment_affinity=np.ones((1, 1)),
        levels=np.zeros(count),
        level=level_for(fields.get("clustering") or fields.get("transitivity") or 0),
        **fields,
    )
    return calibrated_twin(model, 0, threads)
