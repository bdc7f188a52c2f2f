"""What the samplers ask of a GPU."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from graphdial.runtime.arrays import Array

DeviceArray: TypeAlias = Any
Fields = TypeVar("Fields")


class Device(ABC):
    """Arrays that live apart from the host's, and threads that work on them."""

    xp: Any
    """CuPy, or a module like it."""

    @abstractmethod
    def launch(self, work: Callable[..., None], threads: int, *arguments: object) -> None:
        """Call ``work(thread, *arguments)`` for each thread below ``threads``, in any order."""

    def upload(self, fields: Fields) -> Fields:
        """Return a named tuple with its NumPy arrays copied to the device."""
        moved = (
            self.xp.asarray(field) if isinstance(field, np.ndarray) else field
            for field in cast(tuple[object, ...], fields)
        )
        return type(fields)(*moved)

    def owners(self, firsts: Array, numbers: DeviceArray) -> DeviceArray:
        """Return the run that holds each number, given every run's first number."""
        bounds = self.xp.asarray(firsts.astype(numbers.dtype))
        return self.xp.searchsorted(bounds, numbers, side="right") - 1
