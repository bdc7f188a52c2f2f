"""A model as versioned JSON, written from its dataclass fields. `file` reads it back."""

import dataclasses
import json
import math
from collections.abc import Callable
from os import PathLike
from typing import Any

import numpy as np

from graphdial.io.atomic import replacing

FORMAT = "graphdial model"
VERSION = 2
MOST_BYTES = 256 * 10**6

_LONGEST_SHOWN = 8


def save(model: object, path: str | PathLike[str]) -> None:
    """Write ``model`` as JSON. An old file at ``path`` stays whole if the write fails."""
    text = json.dumps({"format": FORMAT, "version": VERSION, **_encode(model)}) + "\n"
    if len(text) > MOST_BYTES:
        raise ValueError(f"a model file holds at most {MOST_BYTES:,} bytes, not {len(text):,}")
    with replacing(path) as file:
        file.write(text.encode())


def summary(model: object) -> dict[str, Any]:
    """Return a model's name and parameters, short enough for the header of a graph file."""
    return _describe(model, _abbreviate)


def _describe(value: Any, convert: Callable[[Any], Any]) -> dict[str, Any]:
    parameters = {
        field.metadata.get("parameter", field.name): convert(getattr(value, field.name))
        for field in dataclasses.fields(value)
        if field.init
    }
    return {"name": type(value).__name__, "parameters": parameters}


def _abbreviate(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str | np.number):
        return _encode(value)
    if dataclasses.is_dataclass(value):
        return _describe(value, _abbreviate)
    if isinstance(value, np.ndarray):
        is_short = value.size <= _LONGEST_SHOWN
        return _abbreviate(value.tolist()) if is_short else f"<{value.size} values>"
    if isinstance(value, tuple | list):
        is_short = len(value) <= _LONGEST_SHOWN
        return list(map(_abbreviate, value)) if is_short else f"<{len(value)} values>"
    return f"<{type(value).__name__}>"


def _encode(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, np.generic):
        return _encode(value.item())
    if isinstance(value, tuple | list):
        return list(map(_encode, value))
    if isinstance(value, np.ndarray):
        flat = value.ravel().tolist()
        values = flat if value.dtype != object and np.isfinite(value).all() else _encode(flat)
        return {"dtype": value.dtype.name, "shape": value.shape, "values": values}
    if dataclasses.is_dataclass(value) and type(value).__module__.startswith("graphdial."):
        return _describe(value, _encode)
    raise ValueError(
        f"a model file holds only data and graphdial's own classes, not {value!r:.80}; "
        "pickle this model instead"
    )
