"""Fit the tuned model to a network."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from graphdial.engine.solved.sampler import SolvedDraw
from graphdial.fitting.clumps import find_clumps
from graphdial.graph import Graph
from graphdial.io.convert import as_graph
from graphdial.measures.components import components
from graphdial.measures.degrees import degrees_of
from graphdial.measures.distances import mean_distance
from graphdial.measures.mixing import class_pairs
from graphdial.measures.summary import measure
from graphdial.measures.triangles import local_clustering
from graphdial.models.tuned.calibration import Knobs, gaps
from graphdial.models.tuned.classes import degree_bins
from graphdial.models.tuned.shaping import LOWEST_LEVEL
from graphdial.models.tuned.twin import OBSERVED, TARGETS, Twin
from graphdial.runtime.arrays import Ints
from graphdial.runtime.progress import tracked
from graphdial.runtime.seeds import Rng, seed_from

_ROUNDS = 5
_START = Knobs(locality=2.5)
_FIRST_LEVEL = -0.25


def fit(
    graph: object,
    *,
    grow_hubs: bool = False,
    communities: int = 1,
    rng: Rng = 0,
    threads: int | None = None,
) -> Twin:
    """Fit the tuned model to a network, for twins of any size.

    A twin has the network's degrees, transitivity, mean clustering and assortativity, and follows
    its clustering and neighbours' degrees by degree, the share of its largest component and, at
    the same size, its mean distance. Where a figure is out of reach the twin is the closest one.

    Parameters
    ----------
    graph
        A `Graph`, or a NetworkX, igraph, NetworKit or SciPy graph.
    grow_hubs
        Let the hubs of a larger twin grow along the fitted tail. By default the degree
        distribution stays as it is.
    communities
        Cut the twin into this many communities, which its ``marks`` name.
    rng, threads
        The seed of the trial graphs that the fit draws, and the threads to use.

    Examples
    --------
    >>> import graphdial as gd
    >>> real = gd.GIRG(mean_degree=8, exponent=3).sample(n=3000, rng=1)
    >>> twin = gd.fit(real).sample(n=3 * real.n, rng=1)
    >>> abs(gd.transitivity(twin) - gd.transitivity(real)) < 0.01
    True
    """
    real, seed = as_graph(graph), seed_from(rng)
    model, classes = _describe(real, threads)
    model = replace(
        model, communities=communities, tail_index=_tail_index(real) if grow_hubs else None
    )
    if not real.m:
        return model

    sizes = np.bincount(classes)
    clustering = np.bincount(classes, local_clustering(real, threads)) / sizes
    mixing = class_pairs(real.edges, classes, len(sizes), threads)
    for _ in tracked("Fitting", range(_ROUNDS), _ROUNDS):
        knobs = Knobs(*model.knobs)
        draw = SolvedDraw(model.recipe(real.n, knobs), seed)
        trial, drawn = Graph.from_simple(real.n, draw.edges(threads)), draw.classes()
        found = np.bincount(drawn, local_clustering(trial, threads)) / sizes
        step = np.clip(0.6 * np.log((clustering + 0.02) / (found + 0.02)), -0.5, 0.5)
        too_long = math.log(mean_distance(trial, threads=threads) / (model.mean_distance or 1))
        knobs = knobs._replace(
            locality=knobs.locality - float(np.clip(5 * too_long, -1.5, 1.5)),
        )
        drawn_mixing = class_pairs(trial.edges, drawn, len(sizes), threads)
        model = replace(
            model,
            levels=np.clip(model.levels + step, LOWEST_LEVEL, 1),
            affinities=model.affinities * ((mixing + 5) / (drawn_mixing + 5)) ** 0.4,
            knobs=tuple(np.clip(knobs, *model.knob_bounds)),
        )
    return _with_knobs_set(model, seed, threads)


def _with_knobs_set(model: Twin, seed: int, threads: int | None) -> Twin:
    """Meet the targets once, so that each sample starts near and knows what is within reach."""
    trial, targets = model.calibrated(model.n, seed, threads), model.targets(model.n)
    missed = dict(zip(targets, np.abs(gaps(trial.measured, targets)), strict=True))
    return replace(
        model, knobs=trial.knobs, least_gaps=tuple(missed.get(name, 0) for name in TARGETS)
    )


def _describe(real: Graph, threads: int | None) -> tuple[Twin, Ints]:
    """Return a first model from the network's aggregates, and each node's class."""
    degrees = degrees_of(real, threads)
    clumps = find_clumps(real, threads) if real.m else np.arange(real.n)
    sizes = np.bincount(clumps)[clumps]
    in_clump = clumps[real.edges[:, 0]] == clumps[real.edges[:, 1]]
    free = degrees - np.bincount(real.edges[in_clump].ravel(), minlength=real.n)
    connected = (components(real) == 0) & (degrees > 0)

    keys = 4 * degree_bins(degrees, np.ones_like(degrees)) + 2 * (free > 0) + connected
    class_keys, classes = np.unique(keys, return_inverse=True)
    radix = int(degrees.max(initial=0)) + 1, int(sizes.max(initial=0)) + 1
    kind_keys = (classes * radix[0] + degrees) * radix[1] + sizes
    _, first, counts = np.unique(kind_keys, return_index=True, return_counts=True)
    joined, possible = np.bincount(sizes, degrees - free), np.bincount(sizes, sizes - 1)

    ends = np.bincount(classes, free)
    pairs = class_pairs(real.edges.compress(~in_clump, axis=0), classes, len(ends), threads)
    observed: dict[str, Any] = dict(
        measure(real, threads), mean_distance=mean_distance(real, threads=threads)
    )
    observed["giant_share"] = connected.mean() if real.m else math.nan
    model = Twin(
        n=real.n,
        degrees=degrees[first],
        counts=counts,
        clump_sizes=sizes[first],
        clump_densities=(joined / np.maximum(possible, 1))[sizes[first]],
        classes=classes[first],
        connected=class_keys % 2 == 1,
        levels=np.full(len(ends), _FIRST_LEVEL),
        affinities=pairs * ends.sum() / np.maximum(np.outer(ends, ends), 1),
        knobs=_START,
        **{name: observed[name] for name in OBSERVED if not math.isnan(observed[name])},
    )
    return model, classes


def _tail_index(real: Graph) -> float | None:
    """Return Hill's estimate from the √n largest degrees, at least 1 so that the mean stays."""
    from graphdial.measures.tail import hill

    indices = hill(real).alpha[: math.isqrt(real.n)]
    return max(float(indices[-1]), 1.0) if len(indices) and np.isfinite(indices[-1]) else None
