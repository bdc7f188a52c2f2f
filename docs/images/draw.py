"""Draw the manual's pictures.

python docs/images/draw.py [ROUTES]

The README's twin is drawn only if its network is given, which is OpenFlights' airline routes.
"""

import io
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.patches import Arc, FancyArrowPatch, FancyBboxPatch
from PIL import Image

import graphdial as gd

SETTINGS = {
    "exponent": [{"exponent": 6}, {"exponent": 2.3}],
    "clustering": [{"clustering": 0.05}, {"clustering": 0.45}],
    "rank_assortativity": [{"rank_assortativity": -0.5}, {"rank_assortativity": 0.6}],
    "mixing": [{"communities": 4, "mixing": 0.08}, {"communities": 4, "mixing": 0.3}],
}
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#555555"


def dials():
    """Draw one small graph at a low and a high setting of each dial."""
    figure, axes = plt.subplots(2, len(SETTINGS), figsize=(11, 5.4), layout="constrained")
    for column, (name, settings) in zip(axes.T, SETTINGS.items(), strict=True):
        for ax, setting in zip(column, settings, strict=True):
            request = {"n": 200, "mean_degree": 5, "exponent": 3.2, "connected": True} | setting
            graph = gd.dial(**request).sample(rng=1)
            start = nx.kamada_kawai_layout(network := graph.to_networkx())
            layout = nx.spring_layout(network, pos=start, iterations=200, seed=1)
            places, order = np.array(list(layout.values())), graph.degrees.argsort()
            ax.add_collection(LineCollection(places[graph.edges], color="0.6", lw=0.4, zorder=0))
            colours = plt.cm.plasma(LogNorm(2, 60)(graph.degrees))
            if "communities" in setting:
                colours = plt.cm.tab10(graph.marks["community"])
            ax.scatter(*places[order].T, 2 * graph.degrees[order], colours[order])
            ax.set_title(f"--{name.replace('_', '-')} {setting[name]}", family="monospace")
            ax.set_axis_off()
    return figure


def twin(real):
    """Draw a network's largest component beside its twin's, each coloured by its communities."""
    graphs = {"The world's airline routes": real, "Its twin": gd.fit(real).sample(rng=1)}
    figure, axes = plt.subplots(1, 2, figsize=(10, 4.6), layout="constrained")
    for ax, (name, graph) in zip(axes, graphs.items(), strict=True):
        gd.plot_graph(graph, ax).set(anchor="N", adjustable="datalim")
        figures = (
            f"{x.__name__} {x(graph):.2f}" for x in (gd.clustering, gd.assortativity, gd.modularity)
        )
        ax.set_title(name)
        ax.text(0.5, -0.04, ", ".join(figures), ha="center", color=GREY, transform=ax.transAxes)
    return figure


def groups():
    """Sketch the tuned model: two groups, a clump, a shortcut and a guest."""
    figure, ax = plt.subplots(figsize=(9, 4.2), layout="constrained")
    upper, lower, members = 3.0, 0.0, 14

    def join(pairs, y, side, colour):
        for left, right in pairs:
            width, angles = right - left, {"theta1": 90 - 90 * side, "theta2": 270 - 90 * side}
            ax.add_patch(
                Arc((left + width / 2, y), width, 0.7 * width**0.6, color=colour, lw=1.3, **angles)
            )

    def label(text, x, y, colour, align="center"):
        ax.text(x, y, text, color=colour, ha=align, va="center", size=11)

    for y, name in (upper, "group A"), (lower, "group B"):
        ax.plot([-0.4, members - 0.6], [y, y], color="0.85", lw=3, zorder=0)
        ax.scatter(range(members), [y] * members, 70, GREY, zorder=3)
        label(name, -0.7, y, GREY, "right")
    nearest = [(left, left + 1) for left in range(members - 1)]
    above = (0, 2), (5, 7), (6, 8), (8, 10), (8, 11), (9, 11), (11, 13)
    below = (0, 2), (1, 3), (4, 6), (5, 7), (7, 9), (8, 10), (11, 13)
    join([*nearest, *above], upper, 1, GREY)
    join([*nearest, *below], lower, -1, GREY)
    label("each joins its nearest members", 10, upper + 1.05, GREY)

    clump = range(2, 6)
    join([(left, right) for left in clump for right in clump if left < right], upper, 1, BLUE)
    ax.add_patch(FancyBboxPatch((2, upper), 3, 0, "round,pad=0.25", fc=BLUE, alpha=0.15, lw=0))
    ax.scatter(clump, [upper] * len(clump), 70, BLUE, zorder=4)
    label("a clump is a clique", 3.5, upper + 1.05, BLUE)

    join([(3, 12)], lower, -1, GREEN)
    label("a shortcut ignores distance", 7.5, lower - 1.6, GREEN)

    home, visit = (9, upper), (7.5, lower + 1)
    arrow = {"arrowstyle": "->", "mutation_scale": 14, "shrinkA": 7, "shrinkB": 7, "ls": ":"}
    ax.add_patch(FancyArrowPatch(home, visit, color=ORANGE, **arrow))
    ax.add_collection(LineCollection([(visit, (host, lower)) for host in (7, 8, 9)], color=ORANGE))
    ax.scatter(*zip(home, visit, strict=True), 70, [ORANGE, "white"], edgecolors=ORANGE, zorder=4)
    label(
        "a guest has a place in another\ngroup, and closes triangles there",
        8.7,
        1.6,
        ORANGE,
        "left",
    )
    ax.set(xlim=(-2.2, members), ylim=(-1.9, upper + 1.3))
    ax.set_axis_off()
    return figure


def save(figure, name):
    figure.savefig(drawn := io.BytesIO(), dpi=100)
    # A palette makes the file a third of the size.
    small = Image.open(drawn).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
    small.save(Path(__file__).with_name(name), optimize=True)


if __name__ == "__main__":
    save(dials(), "dials.png")
    save(groups(), "groups.png")
    if len(sys.argv) > 1:
        save(twin(gd.read(sys.argv[1])), "twin.png")
