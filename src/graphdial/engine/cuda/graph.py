"""A graph whose edges are on a GPU."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from graphdial.engine.blocks.draw import BlockDraw
from graphdial.engine.cuda.blocks import block_edges
from graphdial.engine.cuda.device import Device, DeviceArray
from graphdial.engine.cuda.spatial import spatial_edges
from graphdial.engine.cuda.weights import solved_edges
from graphdial.engine.draw import Draw
from graphdial.engine.solved.sampler import SolvedDraw
from graphdial.engine.spatial.sampler import SpatialDraw
from graphdial.graph import Graph
from graphdial.runtime.arrays import Edges, id_type


class DeviceGraph(Graph):
    """A `Graph` that copies its ``edges`` from the GPU only when they are first read.

    Attributes
    ----------
    device_edges
        An (m, 2) CuPy array. ``torch.from_dlpack`` wraps it without a copy.
    """

    def __init__(
        self, draw: Draw, device: Device, threads: int | None, provenance: Mapping[str, Any]
    ) -> None:
        self.n, self._find_marks, self.provenance = draw.n, draw.marks, provenance
        self.device_edges: DeviceArray
        if draw.n < 2:
            self.device_edges = device.xp.empty((0, 2), id_type(draw.n))
        elif isinstance(draw, SpatialDraw):
            self.device_edges = spatial_edges(draw, device, threads)
        elif isinstance(draw, SolvedDraw):
            self.device_edges = solved_edges(draw, device, threads)
        else:
            assert isinstance(draw, BlockDraw)
            self.device_edges = block_edges(draw, device)

    @cached_property
    def edges(self) -> Edges:  # type: ignore[override]
        """The edges as a NumPy array."""
        edges: Edges = self.device_edges.get()
        return edges

    @property
    def m(self) -> int:
        return len(self.device_edges)
