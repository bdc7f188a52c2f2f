"""Models that the block sampler can draw many graphs of at once."""

from abc import abstractmethod

from graphdial.engine.batches import Batcher
from graphdial.engine.blocks.draw import JobDraw
from graphdial.models.base import Model


class BlockModel(Model):
    """A model whose seed reaches only `RandomNodes` and the sampler, and whose rule falls.

    Any one of its draws then holds the whole law.
    """

    @abstractmethod
    def draw(self, n: int, seed: int) -> JobDraw: ...

    def _batcher(self, n: int, seed: int, threads: int | None) -> Batcher:
        return self._by_size(n, self.draw(n, seed).siblings)
