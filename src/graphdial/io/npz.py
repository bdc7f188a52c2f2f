"""NumPy's ``.npz``: the arrays ``n``, ``edges`` and perhaps ``labels``."""

import json
from typing import Any

import numpy as np

from graphdial.graph import Graph
from graphdial.io.atomic import replacing
from graphdial.io.convert import as_graph, from_array
from graphdial.io.formats import FilePath
from graphdial.io.npy import checking_headers
from graphdial.io.source import Source
from graphdial.io.stream import EdgeStream, to_json
from graphdial.runtime.arrays import Array


def read(source: Source) -> Graph:
    """Read an archive written here, one that SciPy saved, or one with an array of edges."""
    with source.open_seekable() as file, checking_headers():
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive}
        if "format" in arrays and "shape" in arrays:
            from scipy.sparse import load_npz

            file.seek(0)
            matrix = load_npz(file)
            if hasattr(matrix, "check_format"):
                matrix.check_format()
            return as_graph(matrix)
    named = [name for name in arrays if name in ("edges", "edge_index")] or list(arrays)
    if len(named) != 1:
        raise ValueError(f"expected an array named edges or edge_index among {named!r:.200}")
    graph = from_array(arrays[named[0]], arrays["n"].item() if "n" in arrays else None)
    if "labels" in arrays and "provenance" in arrays:
        graph = graph.replace(labels=_as_objects(arrays["labels"]))
    graph = graph.replace(provenance=json.loads(str(arrays.get("provenance", "{}"))))
    return graph


def write(stream: EdgeStream, path: FilePath) -> None:
    """Write an archive that loads without pickle."""
    arrays: dict[str, Any] = {"n": stream.n, "edges": stream.whole().edges}
    if stream.labels is not None:
        arrays["labels"] = without_objects(stream.labels)
    with replacing(path) as file:
        np.savez(file, provenance=to_json(stream.provenance), **arrays)


def without_objects(values: Array) -> Array:
    """Return Python objects as text, which NumPy saves without pickle."""
    return np.array([str(value) for value in values], str) if values.dtype == object else values


def _as_objects(labels: Array) -> Array:
    return labels.astype(object) if labels.dtype.kind == "U" else labels
