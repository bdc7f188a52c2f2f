"""The errors of private twins, and their time beside an ordinary twin's.

python benchmarks/privacy.py FILE... [--epsilons 0.1 1 10] [--runs 5] [--time]
"""

import argparse
import time
from pathlib import Path

import numpy as np

import graphdial as gd
from graphdial.measures.degrees import degree_ks

ERRORS = "transitivity", "clustering", "assortativity", "degree KS", "modularity"


def figures(graph):
    measures = gd.transitivity, gd.clustering, gd.assortativity, gd.modularity
    return np.array([measure(graph) for measure in measures])


def timed_twin(real, **options):
    # A copy has none of the measures that a graph keeps.
    copy, start = gd.Graph(real.n, real.edges), time.process_time()
    twin = gd.fit(copy, threads=1, **options).sample(threads=1)
    return twin, time.process_time() - start


def errors(real, truth, epsilon):
    twin, seconds = timed_twin(real, epsilon=epsilon, public_nodes=real.n)
    gaps = np.abs(figures(twin) - truth) / [*truth[:2], 1, 1]
    return *gaps[:3], degree_ks(real.degrees, twin.degrees), gaps[3], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--epsilons", nargs="+", type=float, default=[0.1, 1, 10])
    parser.add_argument("--runs", type=int, default=5, help="Each error is the median of these.")
    parser.add_argument("--time", action="store_true", help="Also time an ordinary twin.")
    asked = parser.parse_args()

    for options in {}, {"epsilon": 1}:
        timed_twin(gd.dial(n=2000, mean_degree=8, clustering=0.3).sample(rng=1), **options)
    print("network", "epsilon", *ERRORS, "seconds", *["ordinary seconds"] * asked.time, sep="\t")
    for file in asked.files:
        real = gd.read(file, directed=False, bipartite=False, weight=False, keep=[])
        truth, ordinary = figures(real), [timed_twin(real)[1]] if asked.time else []
        for epsilon in asked.epsilons:
            found = np.median([errors(real, truth, epsilon) for _ in range(asked.runs)], axis=0)
            cells = (f"{value:.3f}" for value in (*found, *ordinary))
            print(file.name.partition(".")[0], f"{epsilon:g}", *cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
