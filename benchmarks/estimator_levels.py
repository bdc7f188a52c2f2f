"""How often the estimators' intervals hold the truth, and their tests reject it.

python benchmarks/estimator_levels.py [GRAPHS] [WORD IN A SETTING'S NAME]
"""

import sys
from dataclasses import replace

import numpy as np

import graphdial as gd

_LIGHT = gd.CoLaS(regime="fixed_range", rho=20, kernel="triangular", weights=gd.Pareto(8))
_BARE = gd.CoLaS(rho=4, lam=2, weights=gd.LogNormal(0, 0.5), copula=gd.Frank(3), n=2000)


def settings():
    """Yield a name, the model, its true parameters, and the estimator."""
    for theta in (0.5, 0):
        model = replace(_LIGHT, copula=gd.Gaussian(theta), n=5000).with_mean_degree(12, 5000)
        truth = {"theta": theta, "lam": model.lam}
        yield f"CoLaS like, theta {theta}", model, truth, _colas(model)
    yield "CoLaS bare", _BARE, {"theta": 3, "lam": 2}, _colas(None)
    for alpha, nu in ((2.5, 6), (1.5, 6)):
        model, truth = gd.HSCM(alpha=alpha, nu=nu, n=2000), {"alpha": alpha, "nu": nu}
        yield f"HSCM whole, alpha {alpha}", model, truth, gd.estimate_hscm
        yield f"HSCM as an edge list, alpha {alpha}", model, truth, _hscm_without_isolated


def _colas(like):
    return lambda graph, **options: gd.estimate(graph, like, **options)


def _hscm_without_isolated(graph, **options):
    seen, edges = np.unique(graph.edges, return_inverse=True)
    return gd.estimate_hscm(gd.Graph(len(seen), edges.reshape(-1, 2)), **options)


def main(count=200, word=""):
    for name, model, truth, estimator in settings():
        if word not in name:
            continue
        seeds = range(int(count))
        found = [estimator(model.sample(rng=seed), rng=seed, threads=1) for seed in seeds]
        print(f"{name}: rejected at 5%: {np.mean([one.p_value < 0.05 for one in found]):.1%}")
        for parameter, value in truth.items():
            values = np.array([getattr(one, parameter) for one in found])
            low, high = np.transpose([getattr(one, f"{parameter}_interval") for one in found])
            error, held = np.mean((values - value) ** 2), np.mean((low <= value) & (value <= high))
            print(f"  {parameter}: mean {values.mean():.3f}, MSE {error:.2g}, held by {held:.1%}")
        fits = np.mean([one.verdict.startswith("The model fits:") for one in found])
        print(f"  said to fit: {fits:.1%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
