"""The graph value."""

from graphdial.graph.chunks import Chunk
from graphdial.graph.simple import Dropped
from graphdial.graph.value import Graph

__all__ = ["Chunk", "Dropped", "Graph"]
