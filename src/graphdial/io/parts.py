"""A folder of Parquet parts, which is a graph only once its manifest has been written."""

import contextlib
import fnmatch
import itertools
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq

from graphdial.graph import Graph
from graphdial.io import arrow, parquet
from graphdial.io.atomic import UNFINISHED, check_writable, unfinished_name
from graphdial.io.declared import check_count, declared_edges, declared_nodes
from graphdial.io.formats import FilePath
from graphdial.io.frames import graph_from_table
from graphdial.io.source import Source
from graphdial.io.stream import EdgeStream, to_json
from graphdial.runtime.arrays import Edges
from graphdial.runtime.checks import whole_number

MANIFEST = "_manifest.json"
_PART_NAMES = "part-*.parquet"
_BATCH = 2**20
_BATCHES_PER_PART = 32


@dataclass(frozen=True)
class Folder:
    """A folder on an Arrow file system. It pickles, so that workers can write its parts."""

    filesystem: Any
    path: str

    @classmethod
    def at(cls, location: FilePath) -> Self:
        """Return the folder at a local path, or at a URL that Arrow or fsspec knows."""
        if "://" in os.fspath(location):
            filesystem, path = pa.fs.FileSystem.from_uri(os.fspath(location))
            return cls(filesystem, path.rstrip("/"))
        return cls(pa.fs.LocalFileSystem(), os.path.abspath(location))

    def check_writable(self) -> None:
        """Refuse a folder that cannot be made, or that holds anything but a graph."""
        if isinstance(self.filesystem, pa.fs.LocalFileSystem):
            check_writable(self.path)
        if self.filesystem.get_file_info(self.path).is_file:
            raise NotADirectoryError(f"cannot write parts to {self.path}: it is a file")
        for name in self.names():
            if not (name.startswith(("_", ".")) or fnmatch.fnmatch(name, _PART_NAMES)):
                raise FileExistsError(
                    f"cannot write parts to {self.path}: it holds other files, such as {name}"
                )

    def names(self) -> list[str]:
        """Return the names of the files in the folder, which need not exist."""
        selector = pa.fs.FileSelector(self.path, allow_not_found=True)
        return sorted(info.base_name for info in self.filesystem.get_file_info(selector))

    def finished_parts(self) -> dict[str, int]:
        """Return each part's name and edge count, for a stopped run to resume from."""
        return {
            name: pq.read_metadata(f"{self.path}/{name}", filesystem=self.filesystem).num_rows
            for name in fnmatch.filter(self.names(), _PART_NAMES)
        }

    def write_part(self, name: str, n: int, chunks: Iterable[Edges]) -> int:
        """Write one part, whole or not at all, and return its edge count."""
        with self.replacing(name) as file:
            return parquet.write_to(file, EdgeStream(n, chunks, {}))

    def read_part(self, name: str, size: int) -> Iterator[Edges]:
        """Yield one part's edges, at most ``size`` at a time."""
        with self.filesystem.open_input_file(f"{self.path}/{name}") as file:
            part = pq.ParquetFile(file, pre_buffer=False)
            for batch in part.iter_batches(size, use_threads=False):
                yield np.column_stack([arrow.to_numpy(column) for column in batch.columns])

    def read_graph(self, n: int, parts: Mapping[str, int]) -> Graph:
        """Return the graph of these parts, given each one's edge count by name."""
        declared_edges(sum(parts.values()))
        tables = []
        for name, count in parts.items():
            with self.filesystem.open_input_file(f"{self.path}/{name}") as file:
                tables.append(pq.ParquetFile(file).read(["source", "target"]))
            check_count(f"edges in {name}", count, tables[-1].num_rows)
        return graph_from_table(pa.concat_tables(tables), n) if tables else Graph(n, [])

    def write_manifest(
        self, n: int, parts: Mapping[str, int], provenance: Mapping[str, Any]
    ) -> None:
        """Declare the graph whole, given each part's edge count by name. Delete other parts."""
        listed = [{"name": name, "edges": edges} for name, edges in parts.items()]
        manifest = {"nodes": n, "edges": sum(parts.values()), "provenance": provenance}
        with self.replacing(MANIFEST) as file:
            file.write(f"{to_json({**manifest, 'parts': listed})}\n".encode())
        names = self.names()
        self.delete(set(fnmatch.filter(names, _PART_NAMES)) - set(parts))
        self.delete(fnmatch.filter(names, f".part-*{UNFINISHED}"))

    def delete(self, names: Iterable[str]) -> None:
        """Delete those of the named files that exist."""
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                self.filesystem.delete_file(f"{self.path}/{name}")

    @contextlib.contextmanager
    def replacing(self, name: str) -> Iterator[IO[bytes]]:
        """Open a file that takes its name only once the block has ended without an error."""
        self.filesystem.create_dir(self.path)
        unfinished = unfinished_name(name)
        try:
            with self.filesystem.open_output_stream(f"{self.path}/{unfinished}") as file:
                yield file
            self.filesystem.move(f"{self.path}/{unfinished}", f"{self.path}/{name}")
        finally:
            self.delete([unfinished])


def part_name(index: int) -> str:
    """Return the usual name of a part."""
    return f"part-{index:05d}.parquet"


def write(stream: EdgeStream, path: FilePath) -> None:
    """Write a folder of parts. A graph already there stays whole until the new one is."""
    folder = Folder.at(path)
    taken = set(folder.names())
    free_names = (name for name in map(part_name, itertools.count()) if name not in taken)
    batches = iter(stream.batches(_BATCH))
    parts: dict[str, int] = {}
    try:
        for first, name in zip(batches, free_names, strict=False):
            chunks = itertools.chain([first], itertools.islice(batches, _BATCHES_PER_PART - 1))
            parts[name] = folder.write_part(name, stream.n, chunks)
    except BaseException:
        folder.delete(parts)
        raise
    folder.write_manifest(stream.n, parts, stream.provenance)


def read(source: Source) -> Graph:
    """Read the parts that a folder's manifest lists."""
    folder = Folder.at(source.path)
    n, parts, provenance = _read_manifest(folder)
    graph = folder.read_graph(n, parts)
    graph = graph.replace(provenance=provenance)
    return graph


def _read_manifest(folder: Folder) -> tuple[int, dict[str, int], dict[str, Any]]:
    names = set(folder.names())
    if MANIFEST not in names:
        raise ValueError(f"the folder has no {MANIFEST}, so it is unfinished or not a graph")
    with folder.filesystem.open_input_stream(f"{folder.path}/{MANIFEST}") as file:
        text = file.read()
    try:
        manifest = json.loads(text)
        parts = {part["name"]: whole_number("edges", part["edges"]) for part in manifest["parts"]}
        n, provenance = manifest["nodes"], dict(manifest["provenance"])
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{MANIFEST} is damaged or cut short ({error})") from error
    for name in parts.keys() - names:
        raise ValueError(f"the part {name!r:.80} is missing")
    return declared_nodes(n), parts, provenance
