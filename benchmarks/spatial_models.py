"""The models with positions. Every time includes drawing the marks and fitting the mean degree."""

import math
import os

import networkit
import numpy as np
from scipy.spatial import cKDTree
from timing import Sampling

import graphdial as gd

MEAN_DEGREE = 20
EXPONENT = 2.5


def jobs(edges: int):
    """Yield ``(name, ours, peers)`` for graphs of about ``edges`` edges."""
    # The girgs library takes its thread count from OpenMP, which NetworKit sets only for itself.
    os.environ["OMP_NUM_THREADS"] = "1"
    networkit.setNumberOfThreads(1)
    n = _nodes(edges, MEAN_DEGREE)

    for dimension in 2, 3, 5:
        model = gd.Geometric(mean_degree=MEAN_DEGREE, dimension=dimension)
        yield f"geometric, d = {dimension}", _ours(model, n), {"cKDTree": _tree(n, dimension)}

    points = np.random.default_rng(1).random((n, 2))
    given = gd.Geometric(radius=_radius(n, 2))
    yield (
        "geometric, given points",
        lambda: given.sample_from_marks(positions=points, rng=1, threads=1),
        {"cKDTree": lambda: _pairs_within(points, given.radius)},
    )

    for name, settings in {
        "d = 1": {"dimension": 1},
        "d = 2": {},
        "d = 3": {"dimension": 3},
        "d = 5": {"dimension": 5},
        "temperature 0.5": {"temperature": 0.5},
        "temperature 0.9": {"temperature": 0.9},
        "exponent 2.05": {"exponent": 2.05},
        "mean degree 2": {"mean_degree": 2},
        "mean degree 500": {"mean_degree": 500},
    }.items():
        model = gd.GIRG(**{"mean_degree": MEAN_DEGREE, "exponent": EXPONENT} | settings)
        size = _nodes(edges, model.mean_degree)
        # In five dimensions girgs takes over a minute on ten thousand nodes.
        peers = {"girgs": _girgs(model, size)} if model.dimension < 5 else {}
        yield f"GIRG, {name}", _ours(model, size), peers

    for temperature in 0, 0.5, 0.7:
        model = gd.Hyperbolic(mean_degree=MEAN_DEGREE, exponent=EXPONENT, temperature=temperature)
        peers = {"girgs": _hypergirgs(model, n), "NetworKit": _networkit(model, n)}
        yield f"hyperbolic, temperature {temperature}", _ours(model, n), peers

    for alpha, keep in (2.5, 1), (1.5, 1), (2.5, 0.1), (1.5, 0.1), (2.5, 0.01), (2.5, 0.001):
        rho = MEAN_DEGREE / (keep * math.pi * (alpha / (alpha - 1)) ** 2)
        model = gd.CoLaS(rho=rho, lam=keep * rho, link="linear", weights=gd.Pareto(alpha))
        yield f"CoLaS-HT, Pareto {alpha}, keep {keep}", _ours(model, n), {}

    for kernel, copula in (
        ("ball", gd.Independence()),
        ("cube", gd.Gaussian(0.5)),
        ("triangular", gd.Frank(5)),
        ("epanechnikov", gd.Gumbel(2)),
        ("triangular", gd.Clayton(2)),
        ("ball", gd.Frank(500)),
        ("ball", gd.Gumbel(100)),
        ("ball", gd.Gaussian(0.999)),
    ):
        model = gd.CoLaS(
            regime="fixed_range", rho=20, kernel=kernel, weights=gd.Pareto(2.5), copula=copula
        ).with_mean_degree(MEAN_DEGREE, n=n)
        yield f"fixed-range CoLaS, {kernel}, {copula}", _ours(model, n), {}


def _nodes(edges, mean_degree):
    return int(max(2 * edges / mean_degree, 5 * mean_degree))


def _ours(model, n):
    return Sampling(lambda: model, n)


def _radius(n, dimension):
    ball = gd.Kernel((1, 1)).support_volume(dimension)
    return (MEAN_DEGREE / n / ball) ** (1 / dimension)


def _pairs_within(points, radius):
    tree = cKDTree(points, boxsize=1, balanced_tree=False)
    return tree.query_pairs(radius, output_type="ndarray")


def _tree(n, dimension):
    generator = np.random.default_rng(1)
    return lambda: _pairs_within(generator.random((n, dimension)), _radius(n, dimension))


def _girgs(model, n):
    """Call girgs through its Python binding, which also pays for making lists."""
    from girg_sampling import girgs

    def sample():
        alpha = 1 / model.temperature if model.temperature else math.inf
        weights = girgs.generateWeights(n, model.exponent, seed=1, parallel=False)
        positions = girgs.generatePositions(n, model.dimension, seed=2, parallel=False)
        scale = girgs.scaleWeights(weights, model.mean_degree, model.dimension, alpha)
        return girgs.generateEdges([scale * weight for weight in weights], positions, alpha, seed=3)

    return sample


def _hypergirgs(model, n):
    from girg_sampling import hypergirgs

    def sample():
        alpha = (model.exponent - 1) / 2
        radius = hypergirgs.calculateRadius(n, alpha, model.temperature, int(model.mean_degree))
        radii, angles = hypergirgs.sampleRadiiAndAngles(n, alpha, radius, seed=1, parallel=False)
        return hypergirgs.generateEdges(radii, angles, model.temperature, radius, seed=2)

    return sample


def _networkit(model, n):
    settings = n, model.mean_degree, model.exponent, model.temperature
    return lambda: networkit.generators.HyperbolicGenerator(*settings).generate()
