"""Fit a matrix of features, given what is known of the nodes."""

from typing import Any

import numpy as np

from graphdial.fitting.columns import fit_number
from graphdial.fitting.trees import Grower, one_hot, sums_by
from graphdial.graph import Graph
from graphdial.models.tuned.attributes import Attribute, row_lengths
from graphdial.models.tuned.columns import Known
from graphdial.models.tuned.features import Vectors, Words
from graphdial.models.tuned.likeness import Points, factors
from graphdial.models.tuned.part import FEWEST_NODES
from graphdial.models.tuned.quantiles import Quantiles, normal_scores
from graphdial.models.tuned.tree import Tree, leaf_means
from graphdial.runtime.arrays import Floats, Ints

_SPARSE = 0.25
"""The share of non-zero entries up to which rows are lists of words."""
_FACTORS = 64
_MOST_LEAVES = 128
_SMALLEST_LEAF = 10
_LARGEST_TOPIC = 20
_MOST_TOPICS = 256
_RUNS_OF_A_FEATURE = 24
_ROWS_TRIED = 5000
_SHORTEST_ROW, _FEW_ROWS = 4, 0.1
_FOLDS = 4
_DECIMALS = 4


def fit_features(graph: Graph, name: str, known: Known) -> Attribute:
    """Fit a dense or sparse matrix with a row for each node."""
    rows = as_rows(matrix := graph.attributes[name])
    before = known.within(np.arange(graph.n))
    lengths = {norm: row_lengths(rows, norm) for norm in (1, 2)}
    units = [norm for norm, each in lengths.items() if np.allclose(each[each != 0], 1, atol=1e-4)]
    law = _fit_vectors(rows, known) if isinstance(rows, np.ndarray) else _fit_words(rows, known)
    return Attribute(
        name=name,
        law=law,
        strays=_strays(law, rows, before),
        dtype=matrix.dtype.name,
        is_sparse=not isinstance(matrix, np.ndarray),
        norm=units[0] if units and matrix.dtype.kind == "f" else 0,
        likeness=Points(rows).likeness(graph),
    )


def as_rows(matrix: Any) -> Any:
    """Return a copy in doubles: sparse if it is mostly zeros, and otherwise dense."""
    from scipy.sparse import csr_array

    is_dense = isinstance(matrix, np.ndarray)
    entries = matrix if is_dense else matrix.data
    filled = np.count_nonzero(entries)
    if FEWEST_NODES <= filled <= _SPARSE * np.prod(matrix.shape) and np.isfinite(entries).all():
        rows = csr_array(matrix, dtype=float, copy=True)
        rows.eliminate_zeros()
        return rows
    rows = (matrix if is_dense else matrix.toarray()).astype(float)
    rows[np.isinf(rows)] = np.nan
    return rows


def _strays(law: Vectors | Words, rows: Any, known: Known) -> float:
    """Return the share of drawn rows to shuffle, lest they tell the segments better than real ones.

    Any law is smoother than its data, which would make the twin the easier task for a learner.
    """
    rng = np.random.default_rng(0)
    tried = rng.permutation(rows.shape[0])[:_ROWS_TRIED]
    given = known.within(tried)
    segments, drawn = given.levels[0], law.draw(given, rng).values
    real, easier = _accuracy(rows[tried], segments), _accuracy(drawn, segments)
    by_chance = ((np.bincount(segments) / len(tried)) ** 2).sum()
    is_easier = easier > max(real, by_chance) + 0.5 / np.sqrt(len(tried))
    return min((easier - real) / (easier - by_chance), 1.0) if is_easier else 0.0


def _accuracy(rows: Any, labels: Ints) -> float:
    """Return the share of labels that least squares gets right, taught by each fold in turn."""
    inputs, truth = factors(rows, 2 * _FACTORS)[0], one_hot(labels).toarray()
    ridge, right = ((inputs**2).sum(1).mean() + 1e-12) * np.eye(inputs.shape[1]), 0
    for fold in range(_FOLDS):
        is_shown = np.arange(len(labels)) % _FOLDS == fold
        x, y = inputs[is_shown], truth[is_shown]
        scores = inputs @ np.linalg.solve(x.T @ x + ridge, x.T @ (y - y.mean(0))) + y.mean(0)
        right += int(np.count_nonzero((scores.argmax(1) == labels)[~is_shown]))
    return right / ((_FOLDS - 1) * len(labels))


def _topics(rows: Any, known: Known) -> tuple[Tree, Ints]:
    """Sort rows by what is known of their nodes, and then by the rows themselves."""
    grower = Grower(factors(rows, _FACTORS)[0], _SMALLEST_LEAF)
    grower.grow(known.levels, known.ordered, _MOST_LEAVES)
    return grower.halve(max(_LARGEST_TOPIC, rows.shape[0] // _MOST_TOPICS)).finish()


def _mean_rows(leaves: Ints, rows: Floats) -> Floats:
    sizes = np.bincount(leaves)
    return sums_by(leaves, rows, len(sizes)) / sizes[:, None]


def _fit_vectors(rows: Floats, known: Known) -> Vectors:
    is_there, scores, quantiles = rows == rows, np.zeros_like(rows), []
    is_there[:, is_there.sum(0) < FEWEST_NODES] = False
    for column, kept, score in zip(rows.T, is_there.T, scores.T, strict=True):
        score[kept] = normal_scores(column[kept])
        numbers = column[kept] if kept.any() else np.zeros(len(rows))
        quantiles.append(Quantiles.of(numbers, _RUNS_OF_A_FEATURE))
    tree, leaves = _topics(scores, known)

    # With many columns a mean is partly chance, which a learner on the twin would exploit.
    told = np.unique(tree.leaves(known.levels), return_inverse=True)[1]
    means, sizes = _mean_rows(told, scores), np.bincount(told)
    by_chance = ((scores - means[told]) ** 2).sum() / max(len(rows) - len(sizes), 1) / sizes
    excess = means * (1 - np.sqrt((1 - by_chance / ((means**2).sum(1) + 1e-30)).clip(0)))[:, None]
    centres = _mean_rows(leaves, scores - excess[told])
    rest = scores - centres[leaves]
    # As many factors as rows would span the rows themselves.
    components, axes = factors(rest, min(_FACTORS, len(rows) // FEWEST_NODES))
    loadings = components.std(axis=0)[:, None] * axes
    gaps = len(rows) - is_there.sum(0)
    return Vectors(
        tree=tree,
        centres=centres.round(_DECIMALS),
        loadings=loadings.round(_DECIMALS),
        spreads=np.sqrt((rest.var(axis=0) - (loadings**2).sum(0)).clip(0)),
        quantiles=tuple(quantiles),
        gaps=gaps * (gaps >= FEWEST_NODES),
    )


def _lengthened(lengths: Ints) -> Floats:
    """Lengthen the shortest rows if they are few, since chance would draw some real ones again."""
    is_short = (lengths > 0) & (lengths < _SHORTEST_ROW)
    return np.where(is_short & (is_short.mean() < _FEW_ROWS), _SHORTEST_ROW, lengths).astype(float)


def _fit_words(rows: Any, known: Known) -> Words:
    width = rows.shape[1]
    lengths, used = fit_number(_lengthened(np.diff(rows.indptr)), known), (rows != 0) * 1.0
    tree, leaves = _topics(used, known)

    above, by_leaf = tree.ancestry()[0], (one_hot(leaves).T @ used).tocsr()
    entries, unlisted, passed = [], [], dict[int, Floats]()
    for branch in range(len(above)):
        uses = by_leaf[[branch]].toarray()[0] if branch < len(tree) else passed.pop(branch)
        words = np.flatnonzero(uses >= FEWEST_NODES)
        entries.append(np.column_stack([np.full(len(words), branch), words, uses[words]]))
        uses[words] = above[branch] != branch
        unlisted.append(uses.sum() * (uses.sum() >= FEWEST_NODES))
        passed[above[branch]] = passed.get(above[branch], 0) + uses

    scores = normal_scores(rows.data)
    centres = leaf_means(rows.indices, scores, width)
    centres[np.bincount(rows.indices, minlength=width) < FEWEST_NODES] = 0
    return Words(
        width=width,
        lengths=lengths,
        tree=tree,
        entries=np.concatenate(entries),
        unlisted=np.array(unlisted),
        quantiles=Quantiles.of(rows.data),
        centres=centres if centres.any() else centres[:0],
        spread=float((scores - centres[rows.indices]).std()),
    )
