"""Draw the manual's pictures of the dials: ``python docs/images/draw.py [dials] [reach]``."""

import io
import sys
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from graphdial.engine.solved.sampler import SolvedDraw
from graphdial.models.tuned.calibration import Knobs
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from PIL import Image

import graphdial as gd

SETTINGS = {
    "exponent": [{"exponent": 6}, {"exponent": 2.3}],
    "clustering": [{"clustering": 0.05}, {"clustering": 0.6}],
    "rank_assortativity": [{"rank_assortativity": -0.5}, {"rank_assortativity": 0.7}],
}
NODES, MEAN_DEGREE = 20_000, 10
EXPONENTS = 2.1, 2.5, 3.5, 6
PAIRS = ("clustering", "rank_assortativity"), ("transitivity", "assortativity")
LEVELS = -3, -1, -0.4, 0, 0.5, 0.75, 1
AIMS = 7


def dials():
    """Draw one small graph at a low and a high setting of each dial."""
    figure, axes = plt.subplots(2, 3, figsize=(9, 5.6), layout="constrained")
    for column, (name, settings) in zip(axes.T, SETTINGS.items(), strict=True):
        for ax, setting in zip(column, settings, strict=True):
            request = {"n": 200, "mean_degree": 5, "exponent": 3.2, "connected": True} | setting
            graph = gd.dial(**request).sample(rng=1)
            start = nx.kamada_kawai_layout(network := graph.to_networkx())
            layout = nx.spring_layout(network, pos=start, iterations=200, seed=1)
            places, order = np.array(list(layout.values())), graph.degrees.argsort()
            ax.add_collection(LineCollection(places[graph.edges], color="0.6", lw=0.4, zorder=0))
            degrees = graph.degrees[order]
            ax.scatter(*places[order].T, 2 * degrees, degrees, cmap="plasma", norm=LogNorm(2, 60))
            ax.set_title(f"--{name.replace('_', '-')} {setting[name]}", family="monospace")
            ax.set_axis_off()
    return figure


def reach():
    """Map what each pair of dials reaches, without clumps and with them."""
    figure, axes = plt.subplots(
        2, len(EXPONENTS), figsize=(10, 5.4), sharey=True, layout="constrained"
    )
    for row, pair in zip(axes, PAIRS, strict=True):
        for ax, exponent in zip(row, EXPONENTS, strict=True):
            grid = _sweep(exponent, *pair)
            top = LEVELS.index(0)
            _shade(ax, grid[:, top:], "#fdd9b5", "#c2570c")
            _shade(ax, grid[:, : top + 1], "#b5d2ec", "#08519c")
            ax.axhline(0, color="0.5", lw=0.5)
            ax.set(title=f"exponent {exponent}", xlabel=pair[0], xlim=(-0.03, 1), ylim=(-1, 1.03))
        row[0].set_ylabel(pair[1])
    return figure


def _shade(ax, grid, fill, dots):
    cells = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    for corners in cells.reshape(-1, 4, 2):
        ax.fill(*corners[~np.isnan(corners[:, 0])].T, color=fill, lw=0.6)
    ax.plot(*grid.reshape(-1, 2).T, ".", color=dots, ms=4)


def _sweep(exponent, triangles, mixing):
    """Measure a graph at each setting of the knobs; NaN where it misses its degrees."""
    model = gd.Dialled(
        n=NODES, mean_degree=MEAN_DEGREE, exponent=exponent, **{triangles: 0, mixing: 0}
    )
    degrees = np.repeat(*model.degree_histogram(NODES))
    grid = np.full((AIMS, len(LEVELS), 2), np.nan)
    for row, aim in zip(grid, np.linspace(*model.mixing(NODES).reachable(), AIMS), strict=True):
        for point, level in zip(row, LEVELS, strict=True):
            aimed = replace(model, knobs=Knobs(level, level), **{mixing: np.clip(aim, -1, 1)})
            knobs = Knobs(*np.clip(aimed.knobs, *aimed.knob_bounds))
            graph = gd.Graph(NODES, SolvedDraw(aimed.recipe(NODES, knobs), 1).edges(None))
            if gd.degree_ks(graph, degrees) <= 0.02 and graph.degrees.max() >= 0.9 * degrees[-1]:
                point[:] = getattr(gd, triangles)(graph), getattr(gd, mixing)(graph)
    return grid


if __name__ == "__main__":
    for picture in dials, reach:
        if picture.__name__ in sys.argv[1:] or not sys.argv[1:]:
            picture().savefig(drawn := io.BytesIO(), dpi=100)
            # A palette makes the file a third of the size.
            small = Image.open(drawn).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE)
            small.save(Path(__file__).with_name(f"{picture.__name__}.png"), optimize=True)
