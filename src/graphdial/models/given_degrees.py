"""What the models built on a degree sequence share."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from graphdial.models.base import Model
from graphdial.models.graphical import degree_sequence
from graphdial.models.parameters import same_fields
from graphdial.runtime.arrays import Array


@dataclass(frozen=True, init=False, eq=False)
class DegreeModel(Model):
    """A model in which node i has the degree ``degrees[i]``, exactly or on average."""

    degrees: Array

    def __init__(self, *, degrees: ArrayLike) -> None:
        self._settle(degrees=degree_sequence(degrees))

    def __eq__(self, other: object) -> bool:
        return same_fields(self, other)

    def __hash__(self) -> int:
        return hash((type(self), self.degrees.tobytes()))

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.degrees)

    def size(self, n: int | None) -> int:
        if n is not None and super().size(n) != self.n:
            raise ValueError(
                f"{type(self).__name__} has one node for each of its degrees, so the number of "
                f"nodes must be {self.n:,}, not {n:,}"
            )
        return self.n
