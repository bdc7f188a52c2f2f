"""The tuned model: requests, and twins."""

from functools import partial

import networkit
from shapes import afresh, network, star

import graphdial as gd

REQUESTS = {
    "clustering 0.3": {"exponent": 2.8, "clustering": 0.3, "rank_assortativity": 0.2},
    "no targets": {"exponent": 2.8},
    "exponent 2.05": {"exponent": 2.05},
    "mean degree 2": {"mean_degree": 2, "clustering": 0.1},
    "mean degree 500": {"mean_degree": 500, "clustering": 0.4},
    "clustering 0.005": {"clustering": 0.005},
    "rank assortativity -0.7": {"exponent": 3, "rank_assortativity": -0.7},
    "connected": {"exponent": 3, "clustering": 0.3, "connected": True},
}


def jobs(edges: int):
    """Yield ``(name, ours, peers)`` for graphs of about ``edges`` edges."""
    for name, request in REQUESTS.items():
        request = {"mean_degree": 20} | request
        n = int(2 * edges / request["mean_degree"])
        if n >= 5 * request["mean_degree"]:
            yield f"dial, {name}", partial(_dialled, n, request), {}

    real = network(edges)
    lfr = partial(_lfr, real.to_networkit())
    yield "fit and sample a twin", partial(_twin, real), {"NetworKit LFR": lfr}
    # LFR finds no communities that suit a star.
    yield "fit and sample a twin, star", partial(_twin, star(edges)), {}


def _twin(real):
    return gd.fit(afresh(real)).sample(rng=1)


def _lfr(real):
    return networkit.generators.LFRGenerator.fit(real).generate()


def _dialled(n, request):
    return gd.dial(n=n, **request).sample(rng=1)
