"""The file formats. Each is a module with ``read(source)`` and perhaps ``write(stream, path)``."""

import importlib
import os
from pathlib import PurePath
from types import ModuleType
from typing import NamedTuple, TypeAlias

from graphdial.io.compression import CODECS

FilePath: TypeAlias = str | os.PathLike[str]


class Format(NamedTuple):
    """Where a format's code is, how its files are named, and what writing it keeps."""

    module: str
    extensions: tuple[str, ...]
    writes: bool = False
    streams: bool = False
    keeps_labels: bool = False
    keeps_isolated: bool = True

    def code(self) -> ModuleType:
        """Import the format's module, and with it only the libraries that it needs."""
        return importlib.import_module(f"graphdial.io.{self.module}")


FORMATS = {
    "edgelist": Format("edgelist", (".txt", ".edges", ".edgelist"), writes=True, streams=True),
    "csv": Format(
        "spreadsheet", (".csv",), writes=True, streams=True, keeps_labels=True, keeps_isolated=False
    ),
    "tsv": Format("edgelist", (".tsv",)),
    "el": Format("gap", (".el",), writes=True, streams=True, keeps_isolated=False),
    "graphalytics": Format("graphalytics", (".e", ".v"), writes=True, streams=True),
    "parquet": Format("parquet", (".parquet", ".pq"), writes=True, streams=True, keeps_labels=True),
    "parts": Format("parts", (), writes=True, streams=True),
    "npy": Format("npy", (".npy",), writes=True, keeps_isolated=False),
    "npz": Format("npz", (".npz",), writes=True, keeps_labels=True),
    "mtx": Format("matrix_market", (".mtx", ".mm"), writes=True),
    "metis": Format("metis", (".graph", ".metis"), writes=True),
    "graphml": Format("graphml", (".graphml",), writes=True, keeps_labels=True),
    "gexf": Format("graphml", (".gexf",)),
    "gml": Format("gml", (".gml",)),
    "pajek": Format("pajek", (".net", ".paj")),
    "dimacs": Format("dimacs", (".col", ".clq", ".gr", ".dimacs")),
    "sif": Format("sif", (".sif",)),
    "adjlist": Format("adjlist", (".adjlist", ".adj")),
    "matrix": Format("matrix", ()),
}


def format_by_name(path: FilePath) -> str | None:
    """Return the format that a file's name stands for, looking past a compression's extension."""
    if os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path):
        return "parts"
    name = PurePath(os.fspath(path).lower())
    extension = (name.with_suffix("") if name.suffix in (*CODECS, ".zip") else name).suffix
    return next((key for key, known in FORMATS.items() if extension in known.extensions), None)


def files_of(path: str, format: str | None = None) -> list[str]:
    """Return every file that reading or writing a path may touch."""
    return [path]
