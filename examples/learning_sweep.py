"""When does a graph help a classifier? Sweep homophily and clustering with the degrees held fixed.

python examples/learning_sweep.py

Each task is then twinned, labels and features included, and learnt again.
"""

import numpy as np

import graphdial as gd

NODES, TRAINING_NODES = 2000, 400
CLASS_SIZES = 40, 30, 20, 10


def accuracy(graph, with_neighbours):
    """Fit a linear classifier to the first nodes, whose ids are random, and score the rest."""
    features, labels = graph.attributes["features"], graph.attributes["label"]
    columns = [features, np.ones(graph.n)]
    if with_neighbours:
        adjacency = graph.replace(attributes=None).to_scipy()
        columns.append(adjacency @ features / np.maximum(graph.degrees, 1)[:, None])
    inputs, targets = np.column_stack(columns), np.eye(len(CLASS_SIZES))[labels]
    train, test = slice(TRAINING_NODES), slice(TRAINING_NODES, None)
    weights = np.linalg.lstsq(inputs[train], targets[train])[0]
    return np.mean((inputs[test] @ weights).argmax(axis=1) == labels[test])


print("clustering  homophily  features alone  with neighbours'  on a twin")
for clustering in 0.1, 0.4:
    model = gd.dial(n=NODES, mean_degree=10, exponent=3, communities=20, clustering=clustering)
    graph = model.sample(rng=1)
    for homophily in 0.3, 0.55, 0.8:
        data = gd.node_labels(
            graph, class_sizes=CLASS_SIZES, homophily=homophily, features=8, separation=1.5, rng=1
        )
        task = graph.replace(attributes=data)
        twin = gd.fit(task).sample(rng=1)
        scores = accuracy(task, False), accuracy(task, True), accuracy(twin, True)
        print(f"{clustering:10.1f}{homophily:11.2f}" + "{:16.2f}{:18.2f}{:11.2f}".format(*scores))
