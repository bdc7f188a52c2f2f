"""Which of a network's traits do its degrees explain?

python examples/significance.py [NETWORK]

Without a file it takes NetworkX's Les Misérables.
"""

import sys

import graphdial as gd

if len(sys.argv) > 1:
    network = gd.read(sys.argv[1])
else:
    import networkx

    network = networkx.les_miserables_graph()


def core_size(graph):
    """Count the nodes of the deepest core. Any function of a graph can be tested."""
    cores = gd.core_numbers(graph)
    return (cores == cores.max()).sum()


statistics = {
    "clustering": "clustering",
    "assortativity": "assortativity",
    "mean distance": "mean_distance",
    "core size": core_size,
}
results = gd.null_tests(network, list(statistics.values()), null="configuration", rng=1)

print(f"{'':14}{'network':>9}{'null':>9}{'z':>7}{'p':>7}")
for name, result in zip(statistics, results, strict=True):
    print(f"{name:14}{result.observed:9.3f}{result.mean:9.3f}{result.z:7.1f}{result.p:7.2f}")
