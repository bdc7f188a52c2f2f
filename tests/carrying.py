"""A small graph that carries everything, and a model that draws it."""

import dataclasses

import numpy as np

import graphdial as gd
from graphdial.engine.draw import Draw
from graphdial.graph import Chunk

PAIRS = [(0, 3), (3, 0), (1, 3), (4, 1), (2, 4)]
CARRIED = {
    "direction": {"directed": True},
    "weights": {"weights": [1.5, 2, 1e-7, -3, 1e22]},
    "sides": {"sides": [0, 0, 0, 1, 1, 1]},
    "labels": {"labels": ["Zoë O'Neil", "@bo", "'@bo", ' a,"b" ', "007", "#1\t<&>%20"]},
    "layers": {"layers": {"home": [1, 0, 1, 0, 0], "at work": [0, 1, 1, 1, 1]}},
    "attributes": {
        "attributes": {
            "age": [31, 8, 2**40, 4, 5, 6],
            "id": [0.5, np.nan, 1e-9, 2, 3, 4],
            "home town": ["Oslo", None, "=1+1", "Åre", "1", "a\nb"],
            "label": ["x", "x", "y", "y", "x", "y"],
            "features": np.arange(12).reshape(6, 2) / 7,
        }
    },
}


def carrying(kinds):
    return gd.Graph(6, PAIRS, **{key: v for kind in kinds for key, v in CARRIED[kind].items()})


class Replay(Draw):
    """A graph that is given, handed out in two chunks."""

    def __init__(self, graph):
        self.given, self.n, self.directed = graph, graph.n, graph.directed
        self.expected_edges, self.weight_type = graph.m, np.float64

    def chunks(self, threads):
        return (chunk.pairs for chunk in self.weighted_chunks(threads))

    def weighted_chunks(self, threads):
        pairs, weights = self.given.pairs, self.given.weights
        for rows in pairs.min(axis=1) == 0, pairs.min(axis=1) > 0:
            yield Chunk(pairs[rows], weights[rows])

    def weighted_region_chunks(self, region, hubs):
        return self.weighted_chunks(1)

    def marks(self):
        return {"age": np.zeros(self.n), "position": np.ones(self.n)}

    def sides(self):
        return self.given.sides

    def attributes(self):
        return self.given.attributes

    def labels(self):
        return self.given.labels


@dataclasses.dataclass(frozen=True)
class Replayed(gd.Model):
    def draw(self, n, seed):
        return Replay(carrying(CARRIED.keys() - {"layers"}))
