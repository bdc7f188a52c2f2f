"""GraphML, and GEXF, whose ``node`` and ``edge`` elements are the same."""

import html
import re
from xml.parsers import expat

import numpy as np

from graphdial.graph import Graph
from graphdial.io import arrow
from graphdial.io.atomic import replacing
from graphdial.io.formats import FilePath
from graphdial.io.records import Records
from graphdial.io.rows import ROWS_PER_BATCH, write_pieces
from graphdial.io.source import Source
from graphdial.io.stream import EdgeStream, to_json

_BYTES_PER_READ = 2**20
_PLAIN_EDGE = rb'<edge source="[\w.-]++" target="[\w.-]++"(?: ?/>|>[ \t\r\n]*+</edge>)[ \t\r\n]*+'
_PLAIN_EDGES = re.compile(rb"(?P<first>%b)(?P<rest>(?:%b){32,}+)" % (_PLAIN_EDGE, _PLAIN_EDGE))
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WHITE_SPACE = {ord(space): f"&#{ord(space)};" for space in "\t\n\r"}
_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="provenance" for="graph" attr.name="provenance" attr.type="string"/>
<graph edgedefault="undirected">
<data key="provenance">{provenance}</data>
"""


def read(source: Source) -> Graph:
    """Read the nodes and edges of all the file's graphs, nested ones included."""
    reader = _Reader()
    with source.open() as file:
        try:
            while data := file.read(_BYTES_PER_READ):
                reader.take(data)
            reader.parser.Parse(b"", True)
        except expat.ExpatError as error:
            cause = f"the XML is broken or cut short ({expat.ErrorString(error.code)})"
            raise ValueError(f"line {error.lineno}: {cause}") from error
        except (ValueError, LookupError) as error:
            raise ValueError(f"line {reader.parser.CurrentLineNumber}: {error}") from error
    if not reader.has_graph:
        raise ValueError("there is no graph element in it")
    return reader.records.graph()


def write(stream: EdgeStream, path: FilePath) -> None:
    """Write GraphML whose node ids are the labels."""
    names = (
        range(stream.n) if stream.labels is None else list(map(_escaped, stream.labels.tolist()))
    )
    sources = (f'<edge source="{name}" ' for name in names)
    targets = (f'target="{name}"/>\n' for name in names)
    batches = (batch + np.array([0, stream.n]) for batch in stream.batches(ROWS_PER_BATCH))
    with replacing(path) as file:
        provenance = html.escape(to_json(stream.provenance), quote=False)
        file.write(_OPENING.format(provenance=provenance).encode())
        file.write("".join(f'<node id="{name}"/>\n' for name in names).encode())
        write_pieces(file, arrow.from_strings([*sources, *targets]), batches, stream.threads)
        file.write(b"</graph>\n</graphml>\n")


class _Reader:
    def __init__(self) -> None:
        self.records, self.has_graph, self.parser = Records(), False, expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EntityDeclHandler = self._start, _refuse_entity
        self._parsed, self._last_edge_at = 0, -1

    def take(self, data: bytes) -> None:
        """Parse some bytes, but take runs of plain edges in bulk, with no call for each."""
        done = 0
        for run in _PLAIN_EDGES.finditer(data):
            self._parse(data[done : run.end("first")])
            done = run.end("first")
            # If the parser saw the first as an edge, the run is in no comment.
            if self._last_edge_at == self._parsed - len(run["first"]):
                self.records.runs.append(_quoted_pairs(run["rest"]))
                self._parse(b"\n" * run["rest"].count(b"\n"))
                done = run.end()
        self._parse(data[done:])

    def _parse(self, data: bytes) -> None:
        self._parsed += len(data)
        self.parser.Parse(data)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        records = self.records
        if tag == "edge":
            records.add_edge(attributes)
            self._last_edge_at = self.parser.CurrentByteIndex
        elif tag == "node":
            records.add_node(attributes)
        elif tag == "graph":
            default = attributes.get("edgedefault", attributes.get("defaultedgetype"))
            self.has_graph, records.direction = True, records.direction or default == "directed"
        elif tag == "key":
            records.weights |= attributes.get("for") == "edge"
        elif ":" in tag:
            self._start(tag.rpartition(":")[2], attributes)
        elif tag == "hyperedge":
            raise ValueError("a graph cannot hold a hyperedge")


def _quoted_pairs(text: bytes) -> tuple[arrow.Column, arrow.Column]:
    """Return the first and the second of every two quoted values."""
    bounds = np.flatnonzero(np.frombuffer(text, np.uint8) == ord('"'))
    bounds[::2] += 1
    pieces, firsts = arrow.from_bytes(text, bounds), np.arange(0, len(bounds), 4)
    return pieces.take(arrow.from_numpy(firsts)), pieces.take(arrow.from_numpy(firsts + 2))


def _refuse_entity(*_: object) -> None:
    raise ValueError("entity declarations are not read, since they can expand without limit")


def _escaped(label: object) -> str:
    if _NOT_IN_XML.search(str(label)):
        raise ValueError(f"XML cannot hold the control character in the label {label!r:.60}")
    return html.escape(str(label)).translate(_WHITE_SPACE)
