"""How often each null's test, at 5%, rejects graphs of the null's own family.

python benchmarks/null_levels.py [GRAPHS] [WORD IN A SETTING'S NAME] [SAMPLES]

With 200 graphs, a valid test rejects 2 to 8.5% nineteen times in twenty. Ties lower the share.
With 19 samples, the shares above and below every sample are those of the one-sided tests at 5%.
"""

import sys

import numpy as np

import graphdial as gd

N = 300
_SIMPLE = ["transitivity", "clustering", "assortativity", "four_cycles", "mean_distance"]
_BEYOND_TRIANGLES = ["four_cycles", "mean_distance", "spectral_radius", "spectral_gap"]
_FITNESS = gd.Pareto(2).upper_quantile((np.arange(N) + 0.5) / N)
_CHANCES = np.outer(_FITNESS, _FITNESS) * 6 / (N * _FITNESS.mean() ** 2)
_SPATIAL = gd.GIRG(mean_degree=6, exponent=3, temperature=0.7).sample(N, rng=1)


def _independent(odds, seed, directed=False, **carried):
    """Join pairs one by one, with no sampler of ours. These odds make the laws exactly soft."""
    joined = np.random.default_rng(seed).random((N, N)) < odds / (1 + odds)
    pairs = np.argwhere(joined if directed else np.triu(joined, 1))
    return gd.Graph(N, pairs, directed, **carried)


def soft(seed):
    return _independent(_CHANCES, seed)


def directed(seed):
    return _independent(np.roll(_CHANCES, 5, axis=1), seed, directed=True)


def two_mode(seed):
    sides = np.arange(N) % 3 == 0
    return _independent(2 * _CHANCES * (sides[:, None] != sides), seed, sides=sides)


def reciprocal(seed):
    edges, generator = soft(seed).edges, np.random.default_rng([seed, 1])
    way = generator.integers(3, size=len(edges))
    return gd.Graph(N, np.vstack([edges[way != 0], edges[way != 1, ::-1]]), directed=True)


def blocks(seed):
    block = np.arange(N) % 4
    odds = _CHANCES * np.where(block[:, None] == block, 3, 0.3)
    return _independent(odds, seed, attributes={"block": block})


def weighted(seed):
    graph = soft(seed)
    return graph.replace(weights=np.random.default_rng([seed, 1]).lognormal(size=graph.m))


def rewired(null):
    return lambda seed: next(gd.null_graphs(_SPATIAL, null, samples=1, rng=seed + 10**6))


def sampled(model):
    return lambda seed: model.sample(N, rng=seed)


def settings():
    """Yield a name, the null, the source of its family's graphs, and the statistics."""
    yield "configuration", "configuration", soft, [*_SIMPLE, "motifs", "rich_club"]
    yield "configuration, directed", "configuration", directed, [*_SIMPLE, "triads"]
    yield "configuration, two modes", "configuration", two_mode, ["nestedness", *_SIMPLE[2:]]
    yield "soft-configuration", "soft-configuration", soft, _SIMPLE
    yield "reciprocal", "reciprocal", reciprocal, [*_SIMPLE, "triads"]
    yield "joint-degree", "joint-degree", soft, ["clustering", *_BEYOND_TRIANGLES]
    yield "clustering, few triangles", "clustering", soft, _BEYOND_TRIANGLES
    yield "clustering, many triangles", "clustering", rewired("clustering"), _BEYOND_TRIANGLES
    yield "block", "block", blocks, _SIMPLE
    yield "strength", "strength", weighted, [*_SIMPLE, "weight_overlap"]
    for exponent in (3.5, 2.5):
        source = sampled(gd.HSCM(mean_degree=6, exponent=exponent))
        yield f"hscm, exponent {exponent}", "hscm", source, [*_SIMPLE, "max_degree"]
    yield "tuned, G(n, m)", "tuned", sampled(gd.Gnm(m=3 * N)), _BEYOND_TRIANGLES
    yield "tuned, twins", "tuned", sampled(gd.fit(_SPATIAL)), _BEYOND_TRIANGLES


def main(count=200, word="", samples=39):
    for name, null, source, statistics in settings():
        if word not in name:
            continue
        options = {"null": null, "samples": int(samples), "threads": 1}
        found = [
            gd.null_tests(source(seed), statistics, rng=seed, **options)
            for seed in range(int(count))
        ]
        print(name)
        for statistic, tests in zip(statistics, zip(*found, strict=True), strict=True):
            rejected = np.mean([np.any(test.p_corrected <= 0.05) for test in tests])
            z = np.hstack([test.z for test in tests])
            above = np.mean([np.all(test.observed > test.values, axis=0) for test in tests])
            below = np.mean([np.all(test.observed < test.values, axis=0) for test in tests])
            print(
                f"  {statistic}: rejected {rejected:.1%}, median z {np.nanmedian(z):+.2f}, "
                f"above every sample {above:.1%}, below {below:.1%}"
            )
        sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
