"""Monte Carlo tests of a graph's statistics against a null model."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from graphdial.evaluation.nulls import ESTIMATED, NULLS, Null
from graphdial.evaluation.plots import axes_or_new
from graphdial.graph import Graph
from graphdial.io.convert import as_graph
from graphdial.measures.registry import STATISTICS
from graphdial.measures.tables import Table, Tabular
from graphdial.models.base import Model
from graphdial.runtime.arrays import Floats
from graphdial.runtime.checks import one_of, whole_number
from graphdial.runtime.memory import memory_limit, require_memory
from graphdial.runtime.progress import report_progress, tracked
from graphdial.runtime.seeds import Rng, seed_from
from graphdial.runtime.threads import in_order, thread_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Statistic: TypeAlias = str | Callable[[Graph], ArrayLike]

ALTERNATIVES = ("two-sided", "greater", "less")
_ROUNDING = 1e-12
"""Values closer than this share of their size are tied: one sum, taken in different orders."""
_BYTES_AN_EDGE_IN_A_SAMPLE = 64


@dataclass(frozen=True, eq=False)
class NullTest(Tabular):
    """One statistic of a graph, against its distribution under a null model.

    The numbers are floats, or arrays of the statistic's shape.

    Attributes
    ----------
    observed
        The graph's own value.
    mean, sd, interval
        The null's mean, its standard deviation, and the ends of its central 95%.
    z
        (observed − mean) / sd, or NaN if the null does not vary.
    p
        (1 + samples at least as extreme) / (1 + samples); if two-sided, twice the smaller tail's.
    values
        The statistic of each sample. Those that are NaN are left out of all the above.
    fitted
        Whether a named null was fitted to this statistic, in which case p says little.

    Examples
    --------
    >>> import graphdial as gd
    >>> star = gd.Graph(4, [(0, 1), (0, 2), (0, 3)])
    >>> result = gd.null_test(star, "triangles", null="configuration", samples=20, rng=1)
    >>> result.observed, result.z, result.p
    (0.0, nan, 1.0)
    """

    statistic: str
    null: str
    alternative: str
    observed: Any
    mean: Any
    sd: Any
    interval: tuple[Any, Any]
    z: Any
    p: Any
    values: Floats = field(repr=False)
    fitted: bool
    seed: int

    def table(self) -> Table:
        return results_table([self])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the null's distribution, or a vector's intervals, and mark what was observed."""
        ax = axes_or_new(ax)
        label = f"null: {self.null}"
        if self.values.ndim == 1:
            ax.hist(self.values[np.isfinite(self.values)], bins=30, color="C0", label=label)
            ax.axvline(self.observed, color="C1", label="observed")
            ax.set(xlabel=self.statistic, ylabel="Samples")
        else:
            index = np.arange(self.observed.size)
            low, high = map(np.ravel, self.interval)
            ax.vlines(index, low, high, color="C0", label=f"{label}, 95%")
            ax.plot(index, low, "_", index, high, "_", color="C0")
            ax.plot(index, self.observed.ravel(), "o", color="C1", markersize=4, label="observed")
            ax.set(xlabel="Entry", ylabel=self.statistic)
            ax.locator_params(axis="x", integer=True)
        ax.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
        return ax

    def _notes(self) -> Iterable[str]:
        name, undefined = self.statistic, np.isnan(self.values).sum(axis=0).max(initial=0)
        if self.null in ESTIMATED:
            yield f"the {self.null} null is estimated from this graph, so z and p are approximate"
        if self.fitted:
            yield f"the {self.null} null was fitted to {name}, so this is no test of it"
        if np.isnan(self.observed).any():
            yield f"{name} is undefined for the graph"
        if undefined:
            yield f"{name} is undefined in {undefined:,} of the samples, which are left out"
        if np.any(self.sd == 0):
            yield f"{name} does not vary under the null, so z is undefined"


def null_test(
    graph: object,
    statistic: Statistic = "transitivity",
    *,
    null: str | Model = "configuration",
    samples: int = 200,
    alternative: str = "two-sided",
    rng: Rng = None,
    threads: int | None = None,
) -> NullTest:
    """Ask whether a graph's statistic is surprising under a null model.

    Parameters
    ----------
    statistic
        A key of ``measure(graph, full=True)``, or a function from a `Graph` to a number or to an
        array of fixed shape. It is called from several threads at once.
    null
        ``"configuration"`` keeps each node's degree, ``"soft-configuration"`` its expected degree,
        ``"hscm"`` only a power law, and ``"tuned"`` degrees, clustering and degree mixing. Any
        model may be given instead, and is sampled at the graph's size. The p-value is exact for
        ``"configuration"`` and for a given model; the other three are fitted to the graph under
        test, which makes theirs approximate.
    samples
        How many graphs to draw. Each is dropped once it has been measured.
    alternative
        ``"two-sided"``, ``"greater"`` or ``"less"``.
    rng, threads
        One seed gives one result on any number of threads.

    Examples
    --------
    >>> import graphdial as gd
    >>> graph = gd.GIRG(mean_degree=10, exponent=3).sample(n=500, rng=1)
    >>> result = gd.null_test(graph, "transitivity", samples=99, alternative="greater", rng=1)
    >>> result.z > 10, result.p
    (True, 0.01)
    """
    (result,) = null_tests(
        graph,
        [statistic],
        null=null,
        samples=samples,
        alternative=alternative,
        rng=rng,
        threads=threads,
    )
    return result


def null_tests(
    graph: object,
    statistics: Sequence[Statistic],
    *,
    null: str | Model = "configuration",
    samples: int = 200,
    alternative: str = "two-sided",
    rng: Rng = None,
    threads: int | None = None,
) -> list[NullTest]:
    """Run `null_test` for several statistics on the same samples, uncorrected for their number.

    Examples
    --------
    >>> import graphdial as gd
    >>> graph = gd.GIRG(mean_degree=10, exponent=3).sample(n=500, rng=1)
    >>> [test.fitted for test in gd.null_tests(graph, ["edges", "clustering"], rng=1)]
    [True, False]
    """
    graph, seed = as_graph(graph), seed_from(rng)
    samples = whole_number("samples", samples, at_least=1, at_most=10**8)
    one_of("alternative", alternative, ALTERNATIVES)
    if isinstance(null, Model):
        null_name = type(null).__name__
    else:
        null_name = one_of("a null that is not a model", null, NULLS)
    observed = [_evaluate(statistic, graph, threads) for statistic in statistics]
    require_memory(8 * samples * sum(map(np.size, observed)), f"the values of {samples:,} samples")
    source = Null(null) if isinstance(null, Model) else NULLS[null](graph, seed, threads)

    # Threads take a sample each, unless so many samples would not fit in memory together.
    room = memory_limit() // (_BYTES_AN_EDGE_IN_A_SAMPLE * (graph.n + graph.m + 1))
    at_once = max(1, min(thread_count(threads), room, samples))
    threads_each = thread_count(threads) // at_once

    def measure_a_sample(sample_seed: int) -> list[Floats]:
        with report_progress(None):
            sample = source.model.sample(graph.n, rng=sample_seed, threads=threads_each)
            return [_evaluate(statistic, sample, threads_each) for statistic in statistics]

    seeds = np.random.default_rng(seed).integers(2**53, size=samples)
    values = [np.empty((samples, *value.shape)) for value in observed]
    measured = tracked("Sampling the null", in_order(measure_a_sample, seeds, at_once), samples)
    for index, found in enumerate(measured):
        for statistic, column, value in zip(statistics, values, found, strict=True):
            if value.shape != column.shape[1:]:
                raise ValueError(
                    f"{_name(statistic)} must keep one shape: it gave {column.shape[1:]} "
                    f"for the graph and {value.shape} for a sample"
                )
            column[index] = value

    return [
        NullTest(
            _name(statistic),
            null_name,
            alternative,
            **_summary(value, column, alternative),
            values=column,
            fitted=_built_in(statistic) in source.fitted_to,
            seed=seed,
        )
        for statistic, value, column in zip(statistics, observed, values, strict=True)
    ]


def results_table(tests: Sequence[NullTest]) -> Table:
    """Return one table for tests that share their samples, with a row for each number tested."""
    rows = []
    for test in tests:
        numbers = np.array([test.observed, test.mean, *test.interval, test.z, test.p])
        for index in np.ndindex(numbers.shape[1:]):
            name = f"{test.statistic}{list(index) or ''}"
            rows.append([name, *numbers[:, *index].tolist()])
    first = tests[0]
    setting = (
        f"{len(first.values):,} samples of the {first.null} null, from seed {first.seed}; "
        f"the alternative is {first.alternative}"
    )
    notes = [setting, *dict.fromkeys(note for test in tests for note in test._notes())]
    return Table(["statistic", "observed", "null mean", "2.5%", "97.5%", "z", "p"], rows, notes)


def _name(statistic: Statistic) -> str:
    return statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "statistic")


def _built_in(statistic: Statistic) -> str | None:
    """Return a built-in statistic's name, whether it came as that or as the function itself."""
    return next(
        (name for name, known in STATISTICS.items() if statistic in (name, known.compute)), None
    )


def _evaluate(statistic: Statistic, graph: Graph, threads: int | None) -> Floats:
    if callable(statistic) and _built_in(statistic) is None:
        value = np.asarray(statistic(graph))
    else:
        name = one_of(
            "a statistic that is not a function", _built_in(statistic) or statistic, STATISTICS
        )
        value = np.asarray(STATISTICS[str(name)].of(graph, threads))
    if value.dtype.kind not in "biuf":
        raise ValueError(f"{_name(statistic)} must return numbers, not {value.tolist()!r:.80}")
    return value.astype(float)


def _summary(observed: Floats, values: Floats, alternative: str) -> dict[str, Any]:
    defined = np.count_nonzero(~np.isnan(values), axis=0)
    tied = np.isclose(values, observed, rtol=_ROUNDING, atol=0)
    greater = (1 + np.count_nonzero(tied | (values > observed), axis=0)) / (1 + defined)
    less = (1 + np.count_nonzero(tied | (values < observed), axis=0)) / (1 + defined)
    two_sided = np.minimum(1, 2 * np.minimum(greater, less))
    p = {"two-sided": two_sided, "greater": greater, "less": less}[alternative]

    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(values, axis=0) / defined
        sd = np.sqrt(
            np.nansum((values - mean) ** 2, axis=0) / np.where(defined > 1, defined - 1, 0)
        )
        sd = np.where(sd <= _ROUNDING * abs(mean), 0, sd)
        z = np.where(sd > 0, (observed - mean) / sd, math.nan)
        # NumPy warns of entries that are never defined, so those get a stand-in.
        ends = np.nanquantile(np.where(defined, values, 0), [0.025, 0.975], axis=0)
    low, high = np.where(defined, ends, math.nan)
    p = np.where(np.isnan(observed) | (defined == 0), math.nan, p)

    found = {"observed": observed, "mean": mean, "sd": sd, "z": z, "p": p}
    plain = np.asarray if observed.ndim else float
    return {name: plain(x) for name, x in found.items()} | {"interval": (plain(low), plain(high))}
