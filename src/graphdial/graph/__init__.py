"""The graph value."""

from graphdial.graph.simple import Dropped
from graphdial.graph.value import Chunk, Graph

__all__ = ["Chunk", "Dropped", "Graph"]
