"""The attributes of a twin's nodes."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphdial.engine.streams import stream_key
from graphdial.graph import Graph
from graphdial.models.tuned.columns import Category, Known, Number
from graphdial.models.tuned.features import Vectors, Words
from graphdial.models.tuned.likeness import Points
from graphdial.models.tuned.part import Part
from graphdial.runtime.arrays import Array, Ints
from graphdial.runtime.blas import one_blas_thread
from graphdial.runtime.checks import one_of, real_number

_DTYPE = r"object|bool|u?int(8|16|32|64)|float(16|32|64)|(datetime|timedelta)64\[\d*[a-zA-Z]{1,2}]"


@dataclass(frozen=True, kw_only=True, eq=False)
class Attribute(Part):
    """One named column or matrix, and the form in which the network had it."""

    name: str
    law: Category | Number | Vectors | Words
    dtype: str
    is_sparse: bool = False
    norm: int = 0
    """1 or 2 if a matrix's rows have unit length in that norm, and otherwise 0."""
    strays: float = 0.0
    """The share of the nodes that are given the row of a random other."""
    likeness: float = 0.0
    """The mean product of the `Points` of two neighbours."""

    def __post_init__(self) -> None:
        self._part("name", str)
        self._part("law", Category, Number, Vectors, Words)
        self._part("is_sparse", bool)
        real_number("likeness", self.likeness)
        real_number("strays", self.strays, at_least=0, at_most=1)
        one_of("norm", self.norm, (0, 1, 2))
        if not re.fullmatch(_DTYPE, str(self.dtype)):
            raise ValueError(f"dtype must name a type of number or object, not {self.dtype!r:.80}")

    def draw(self, known: Known, graph: Graph | None, rng: np.random.Generator) -> Any:
        """Return a value or a row for each node, and add a column to what is known."""
        from scipy.sparse import csr_array, issparse

        drawn, peers = (law := self.law).draw(known, rng)
        if self.norm and drawn.ndim == 2:
            lengths = row_lengths(drawn, self.norm)
            drawn = drawn * (1 / np.where(lengths > 0, lengths, 1))[:, None]
            drawn = drawn.tocsr() if issparse(drawn) else drawn
        if self.strays:
            order = np.arange(len(peers))
            strays = rng.choice(order, round(self.strays * len(order)), replace=False)
            order[np.sort(strays)] = strays
            drawn = drawn[order]
        if graph is not None and graph.m:
            points = Points(law.without_missing(drawn) if isinstance(law, Category) else drawn)
            drawn = drawn[points.arranged(graph, peers, self.likeness, rng)]
        if isinstance(law, Category):
            known.add_category(drawn, law.values)
            return np.array(law.values, self.dtype)[drawn]
        if isinstance(law, Number):
            known.add_number(drawn)
        if self.is_sparse:
            return csr_array(drawn).astype(self.dtype)
        return np.ascontiguousarray(drawn.toarray() if issparse(drawn) else drawn, self.dtype)


@dataclass(frozen=True, kw_only=True, eq=False)
class AttributeModel(Part):
    """A network's attributes, each given the segment, degree, community and those before it."""

    attributes: tuple[Attribute, ...]
    communities: Ints
    """The communities that are large enough to be told apart, in order."""
    left_out: tuple[str, ...] = ()
    """The columns that identify nodes."""
    pooled: tuple[str, ...] = ()
    """The columns with values too rare to be kept."""

    def __post_init__(self) -> None:
        self._tuple("attributes", Attribute)
        self._tuple("left_out", str)
        self._tuple("pooled", str)
        self._counts("communities", least=-1)

    @one_blas_thread()
    def draw(
        self,
        segments: Ints,
        degrees: Ints,
        communities: Ints,
        seed: int,
        graph: Graph | None = None,
    ) -> dict[str, Any]:
        """Return the attributes of nodes with these segments, degrees and fitted communities.

        Given the twin's ``graph``, neighbours are also made as alike as they are in the network.
        """
        known = Known.of_graph(segments, degrees, communities, self.communities)
        rng = np.random.default_rng(stream_key(seed, "attributes"))
        return {each.name: each.draw(known, graph, rng) for each in self.attributes}


def row_lengths(matrix: Any, norm: int) -> Array:
    """Return the length of each row of a dense or sparse matrix, in the 1-norm or the 2-norm."""
    return np.asarray((abs(matrix) ** norm).sum(axis=1) ** (1 / norm))
