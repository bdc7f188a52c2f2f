"""Tell a file's format from its name and its first lines."""

import itertools
import re
from pathlib import Path

from graphdial.io.atomic import UNFINISHED
from graphdial.io.edgelist import OWN_TITLE
from graphdial.io.formats import format_by_name
from graphdial.io.matrix import looks_like_matrix
from graphdial.io.source import Source
from graphdial.io.table import sample

# Files with these extensions are often something else, so their first lines decide.
_LOOSELY_NAMED = (None, "edgelist", "csv", "tsv", "mtx", "pajek", "dimacs")
_OPENINGS = {
    "pajek": re.compile(r"\*(?:vertices|network)\b", re.IGNORECASE),
    "dimacs": re.compile(r"p\s+[a-z]+\s+\d+\s+\d+$"),
    "gml": re.compile(r'graph\s*\[|graph$|Creator\s+"'),
}
_NOT_GRAPHS = {
    "a web page or other XML": re.compile(rb"\s*<(?:\?xml|!doctype|html)", re.IGNORECASE),
    "JSON": re.compile(rb'\s*(?:\{\s*"|\[\s*[\[{])'),
    "Graphviz's DOT": re.compile(rb"\s*(?:strict\s+)?(?:di)?graph\b[^{\n]*\{"),
    "a Git LFS pointer": re.compile(rb"version https://git-lfs"),
}
_COMMENT = re.compile(r"$|[#%]|c(?:\s|$)")


def recognize(source: Source) -> str:
    """Return the name of the file's format."""
    named = format_by_name(source.path)
    if Path(source.path).suffix.lower() in (".xls", ".xlsx", ".ods"):
        raise ValueError("workbooks are not read; save the sheet as CSV")
    if Path(source.path).suffix == UNFINISHED:
        raise ValueError("this file was never finished")
    if named not in _LOOSELY_NAMED:
        return str(named)
    head = source.head.data
    if head.startswith(OWN_TITLE.encode()):
        return "edgelist"
    if re.match(rb"\s*%+\s*MatrixMarket", head, re.IGNORECASE):
        return "mtx"
    if head.lstrip().startswith(b"<") and (root := re.search(rb"<(graphml|gexf)\b", head)):
        return root[1].decode()
    for kind, pattern in _NOT_GRAPHS.items():
        if pattern.match(head):
            raise ValueError(f"this is {kind}, which is not a graph format that can be read")
    lines = (line.strip() for _, line in source.head.lines())
    opening = next(itertools.filterfalse(_COMMENT.match, lines), "")
    for name, start in _OPENINGS.items():
        if start.match(opening):
            return name
    if source.columns is None and looks_like_matrix(sample(source)[1]):
        return "matrix"
    return "edgelist"
