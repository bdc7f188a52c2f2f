"""The one search: draw a graph, and turn each knob by the gap in the figure that answers to it.

It only has to come near. Steering closes what is left, in each graph.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphdial.engine.draw import MOST_EDGES_HELD
from graphdial.engine.groups.piece import wired
from graphdial.graph import Graph
from graphdial.measures.communities import modularity
from graphdial.measures.distances import mean_distance
from graphdial.measures.triangles import local_clustering
from graphdial.models.tuned import layout
from graphdial.models.tuned.base import SIZES, Tuned, figures_of
from graphdial.models.tuned.design import HIGHEST_LEVEL
from graphdial.models.tuned.dialled import Dialled
from graphdial.models.tuned.goals import (
    CLOSURES,
    TOLERANCE,
    ends_by_port,
    graph_of,
    share_between,
    steered,
)
from graphdial.models.tuned.layout import MOST_EDGES_OF_ONE_PIECE, Portion
from graphdial.models.tuned.part import FEWEST_NODES
from graphdial.models.tuned.sampling import sampled_figures
from graphdial.models.tuned.structure import LOWEST_LEVEL
from graphdial.models.tuned.twin import MOST_LOCALITY, Twin
from graphdial.runtime.arrays import Floats, Ints
from graphdial.runtime.progress import tracked

_LEVELS = 0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, HIGHEST_LEVEL
_CLUSTERINGS = 0.001, 0.005, 0.03, 0.11, 0.25, 0.28, 0.35, 0.6, 0.68, 0.97
"""About what each level gives to ten even degrees. The search corrects for any others."""
_ROUNDS, _FEW_ROUNDS, _EDGES_OF_FEW_ROUNDS = 6, 3, 300_000
_STEERED_SHORTFALL, _CLOSE_SHARE, _MOST_TILT = 0.25, 0.005, 0.3
_LARGE_COMMUNITY, _CLOSE_SHARE_IN_PIECES = 0.04, 0.012
_EDGES_OF_A_PILOT = 100_000
_GAIN_OF_AFFINITIES, _GAIN_OF_LEVELS, _GAIN_OF_LOCALITY, _GAIN_OF_LOOSENESS = 0.6, 1.2, 8, 6
"""How far each knob of a twin turns for a gap in its figure."""
_LONGEST_STEP, _HIGHEST_OF_A_CLASS, _MOST_LOOSENESS = 1.5, 0.5, 0.4
_CLOSURE_FLOOR = 0.02
"""Added to both sides of a ratio of clusterings, so that one near 0 turns a knob gently."""


class Trial(NamedTuple):
    """A graph of one piece as it was wired, before any steering."""

    graph: Graph
    portion: Portion
    finished: Graph


def trial_of(model: Tuned, n: int, seed: int, effort: float = 0) -> Trial:
    """Wire one graph, however large, as one piece."""
    plan = model.layout(n, seed, whole=True)
    ties = wired((portion := plan.portion(0)).piece)
    graph = finished = graph_of(ties, portion)
    if effort:
        goals = model.goals(n)
        goals = goals._replace(effort=effort * goals.effort, least_gain=goals.least_gain / effort)
        steered(ties, portion, plan.histogram, goals, {}, True)
        finished = graph_of(ties, portion)
    return Trial(graph, portion, finished)


def level_for(clustering: float) -> float:
    """Return a first level for a clustering."""
    return float(np.interp(clustering, _CLUSTERINGS, _LEVELS))


def closed_share(targets: Mapping[str, float], found: Mapping[str, float]) -> float:
    """Return the share met of the most demanding closure. Opening triangles is the easier way."""
    names = [name for name in CLOSURES if name in targets and name in found]
    return min(
        ((np.nan_to_num(found[x]) + 1e-4) / (targets[x] + 1e-4) for x in names), default=np.inf
    )


def next_level(
    tried: Sequence[tuple[float, float]], shortfall: float = _STEERED_SHORTFALL
) -> float:
    """Return the level to try after these, each given with its `closed_share`."""
    # Leaving two even lines for one adds much modularity, so a ``shortfall`` is left to steering.
    short = 1 / tried[0][1] - 1 if tried[0][0] == 1 else 0
    aim = 1 - max(min(short, 2 * shortfall - short), 0) / (1 + short)
    below, above = ([x for x in tried if sign * (x[1] - aim) >= 0][-1:] for sign in (-1, 1))
    if below and above and above[0][1] < 2 * below[0][1]:
        return float(np.interp(aim, *np.array([*below, *above]).T[::-1]))
    level, share = tried[-1]
    return level_for(np.interp(level, _LEVELS, _CLUSTERINGS) * min(aim / share, 4))


def pilot_of(model: Dialled, edges: float | None = None) -> Dialled:
    """Return a request that is quick to try, and whose graphs are like the model's own."""
    degrees, counts = model.degree_histogram(model.n)
    mean_degree = max(float(degrees @ counts) / max(model.n, 1), 1e-9)
    # Hubs rule these figures, and grow with the graph.
    is_bound = (
        model.targets().keys() - {"clustering", "rank_assortativity"}
        and degrees[-1] > 10 * mean_degree
    )
    edges = edges or (MOST_EDGES_OF_ONE_PIECE if is_bound else _EDGES_OF_A_PILOT)
    keeps_hubs = model.degrees is not None or model.max_degree is not None
    n = int(max(2 * edges / mean_degree, 40 * mean_degree, 20 * degrees[-1] * keeps_hubs))
    return model.shrunk(n) if 1.5 * n < model.n else model


def dial_figures(model: Dialled, trial: Trial, threads: int | None) -> dict[str, float]:
    """Measure what a request asks of a trial."""
    found = figures_of(
        trial.finished,
        (*SIZES, *model.targets(), *["reciprocity"] * bool(model.reciprocity)),
        threads,
    )
    return found | {"mixing": share_between(trial.finished, trial.portion.groups)}


def calibrated_dial(model: Dialled, threads: int | None, edges: float | None = None) -> Dialled:
    """Set a request's knobs, on a pilot of so many ``edges``."""
    targets = model.targets()
    if not model.expected_edges(model.n) or not (targets or model.share_between):
        return model
    pilot = replace(pilot_of(model, edges), level=float(bool(targets.keys() & CLOSURES)))
    trial = trial_of(pilot, pilot.n, 0)
    # Steering spares a graph the modularity of one line, and a large community from coming apart.
    is_large = np.bincount(trial.portion.groups).max() > _LARGE_COMMUNITY * model.n
    shortfall = (
        _STEERED_SHORTFALL * (3 * is_large if model.is_grouped else 1) * (not model.is_two_mode)
    )

    def wired_pilot(turned: Dialled, turn: int) -> dict[str, float]:
        found = dial_figures(turned, trial_of(turned, turned.n, turn) if turn else trial, threads)
        # Hubs, which grow with a graph, rule Pearson's assortativity.
        return {
            name: x for name, x in found.items() if name != "assortativity" or pilot.n == model.n
        }

    rounds = _ROUNDS if pilot.expected_edges(pilot.n) < _EDGES_OF_FEW_ROUNDS else _FEW_ROUNDS
    pilot = _searched(pilot, wired_pilot, rounds, shortfall, _CLOSE_SHARE)[0]
    model = replace(model, level=pilot.level, tilt=pilot.tilt, leak=pilot.leak)
    n = int(model.n * min(MOST_EDGES_HELD / model.expected_edges(model.n), 1) ** model.can_resize)
    if model.expected_edges(n) <= layout.MOST_EDGES_OF_ONE_PIECE or model.layout(n, 0).pieces == 1:
        return model

    def few_pieces(turned: Dialled, turn: int) -> dict[str, float]:
        return sampled_figures(turned.layout(n, 0), turned.goals(n).figures, threads)

    # In pieces the level alone sets the clustering, unless that would split communities.
    model, share = _searched(
        model, few_pieces, _ROUNDS, shortfall * model.is_grouped, _CLOSE_SHARE_IN_PIECES
    )
    is_off = _CLOSE_SHARE_IN_PIECES < abs(1 - share) < 1
    return replace(model, shortfall=1 - share if is_off else 0.0)


def _searched(
    model: Dialled,
    figures: Callable[[Dialled, int], Mapping[str, float]],
    rounds: int,
    shortfall: float,
    close: float,
) -> tuple[Dialled, float]:
    """Turn a request's knobs by its ``figures``, and return the last `closed_share` too."""
    targets, tried = model.targets(), list[tuple[float, float]]()
    for turn in range(rounds + 1):
        found, knobs = figures(model, turn), dict[str, Any]()
        tried.append((model.level, closed_share(targets, found)))
        # The level moves the other figures, so it rests in the last round.
        if turn < rounds and abs(tried[-1][1] - 1) > close:
            highest = 2 if model.is_two_mode else HIGHEST_LEVEL
            knobs["level"] = min(next_level(tried, shortfall), highest)
        for name in found.keys() & targets.keys() & {"assortativity", "rank_assortativity"}:
            gap = targets[name] - np.nan_to_num(found[name])
            knobs["tilt"] = float(np.clip(model.tilt + gap, -_MOST_TILT, _MOST_TILT))
        if mixing := model.share_between:
            knobs["leak"] = float(np.clip(model.leak + mixing - found["mixing"], -1, 1))
        is_settled = all(abs(x - getattr(model, name)) < TOLERANCE for name, x in knobs.items())
        model = replace(model, **knobs)
        if is_settled:
            break
    return model, tried[-1][1]


def calibrated_twin(model: Twin, seed: int, threads: int | None) -> Twin:
    """Set a twin's knobs."""
    if not (edges := model.expected_edges(model.n)):
        return model
    rounds = (
        _ROUNDS
        if edges < _EDGES_OF_FEW_ROUNDS
        else _FEW_ROUNDS - (edges > 2 * _EDGES_OF_FEW_ROUNDS)
    )
    for turn in tracked("Fitting", range(rounds), rounds):
        # Steering changes the large-scale figures too, but is dear, so only late rounds have it.
        trial = trial_of(model, model.n, seed + turn, float(turn >= _FEW_ROUNDS))
        turned = _with_groups_turned if model.has_communities else _with_layers_turned
        model = _with_affinities_turned(turned(model, trial, threads), trial)
    return model


def _with_affinities_turned(model: Twin, trial: Trial) -> Twin:
    def gains(keys: Ints, shares: Floats) -> Floats:
        ends = ends_by_port(trial.graph, keys, shares.shape[1])
        found: Floats = (shares * ends.sum() + FEWEST_NODES) / (ends + FEWEST_NODES)
        return found**_GAIN_OF_AFFINITIES

    affinity = model.affinity * gains(trial.portion.classes, model.class_ends)
    by_port = gains(trial.portion.piece.segments, model.segment_ends)
    by_segment = model.segment_affinity * np.exp(np.log(by_port).mean(axis=0))
    return replace(model, affinity=affinity, segment_affinity=by_segment)


def _with_layers_turned(model: Twin, trial: Trial, threads: int | None) -> Twin:
    targets = model.goals(model.n).figures
    # Steering one figure down can open triangles that another needs, so the level must pay for it.
    found = figures_of(trial.finished, targets.keys() & CLOSURES, threads)
    locality = model.locality
    if model.mean_distance is not None and trial.finished.m:
        too_short = math.log(model.mean_distance / mean_distance(trial.finished, threads=threads))
        locality += float(np.clip(_GAIN_OF_LOCALITY * too_short, -_LONGEST_STEP, _LONGEST_STEP))
    level = next_level([(model.level, closed_share(targets, found))])
    return replace(model, level=level, locality=min(max(locality, 0), MOST_LOCALITY))


def _with_groups_turned(model: Twin, trial: Trial, threads: int | None) -> Twin:
    graph, portion, groups = trial.graph, trial.portion, model.groups
    # The best partition of any graph beats the one that it was made from, so less is planted.
    # Where segments must keep their mixing, steering would only undo it.
    is_telling = (trial.finished is not graph or not model.looseness) and len(
        model.segment_counts
    ) < 2
    excess = is_telling and modularity(trial.finished, threads=threads) - (model.modularity or 0)
    looseness = float(np.clip(model.looseness + _GAIN_OF_LOOSENESS * excess, 0, _MOST_LOOSENESS))
    if model.class_clustering is None:
        found = figures_of(graph, ["bipartite_clustering"], threads)
        step = -np.log(closed_share(model.goals(model.n).figures, found)).clip(-1, 1)
        return replace(
            model, looseness=looseness, levels=(model.levels + step).clip(LOWEST_LEVEL, 0)
        )

    closed = local_clustering(graph, threads)

    def steps(keys: Ints, wanted: Floats) -> Floats:
        sums, sizes = (np.bincount(keys, x, len(wanted)) for x in (closed, None))
        ratios: Floats = (wanted + _CLOSURE_FLOOR) / (sums / sizes.clip(1) + _CLOSURE_FLOOR)
        turns: Floats = _GAIN_OF_LEVELS * np.log(ratios).clip(-1, 1)
        return turns

    by_class = model.levels + steps(portion.classes, model.class_clustering)
    by_group = steps(portion.groups, groups.closure)
    by_group = groups.levels + (by_group - by_group[portion.groups].mean()) / 2
    return replace(
        model,
        looseness=looseness,
        levels=by_class.clip(LOWEST_LEVEL, _HIGHEST_OF_A_CLASS),
        groups=replace(groups, levels=by_group.clip(LOWEST_LEVEL, -LOWEST_LEVEL / 2)),
    )
