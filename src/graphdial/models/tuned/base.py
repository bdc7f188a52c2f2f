"""What the dialled and the fitted form of the tuned model share."""

from abc import abstractmethod
from collections.abc import Mapping

import numpy as np

from graphdial.engine.draw import Draw
from graphdial.engine.solved.recipe import Recipe
from graphdial.engine.solved.sampler import SolvedDraw
from graphdial.graph import Graph
from graphdial.measures import mixing, triangles
from graphdial.measures.degrees import degree_ks, degrees_of
from graphdial.measures.distances import mean_distance
from graphdial.measures.streamed import StreamSummary
from graphdial.models.base import MOST_EDGES_HELD, MOST_NODES, Model, require_room
from graphdial.models.gnp import Gnp
from graphdial.models.parameters import same_fields
from graphdial.models.tuned.calibration import Knobs, Trial, calibrate, gaps
from graphdial.models.tuned.degrees import Histogram
from graphdial.runtime.arrays import Array, Floats, Ints
from graphdial.runtime.checks import real_number, whole_number
from graphdial.runtime.seeds import Rng, seed_from

MOST_EDGES_MEASURED = MOST_EDGES_HELD
"""Above this many edges a trial is streamed, and its statistics are estimated."""
MOST_EDGES_TRIED = 500_000_000
"""Above this many edges the knobs are set on a graph of this size."""
_EDGES_WORTH_A_REHEARSAL = 16_000_000
_REHEARSAL_RATIO = 16
_LOST = 0.02
"""A search that ends this far outside a tolerance gives way to the next start."""
_TOLERANCE_OF_LARGE_GRAPHS = 0.007
"""Here a trial is dear, and a streamed estimate errs by well under 0.001."""
_STATISTICS = {
    statistic.__name__: statistic
    for statistic in (
        triangles.transitivity,
        triangles.clustering,
        mixing.assortativity,
        mixing.rank_assortativity,
        mean_distance,
    )
}

Drawn = tuple[SolvedDraw, Graph | None]


class Tuned(Model):
    """A model whose every graph has given degrees, clustering and assortativity.

    Nodes lie on a circle, and i and j are joined if

        distance(i, j) ≤ wᵢ · wⱼ · reach[class of i, class of j]

    either for certain within a short reach, or by chance within a long one, or by a shortcut.
    Members of a clump are joined too. With the draws held fixed the weights are solved so that
    nearly every node has exactly its degree, and a few knobs are turned until the graph itself
    meets the targets. No edge is rewired. Make one with `graphdial.dial` or `graphdial.fit`.

    Examples
    --------
    >>> import graphdial as gd
    >>> isinstance(gd.dial(n=100, mean_degree=4), gd.Tuned)
    True
    """

    devices = ("cpu", "cuda")

    n: int
    communities: int
    knobs: tuple[float, ...]

    @property
    @abstractmethod
    def knob_bounds(self) -> tuple[Knobs, Knobs]:
        """The least and the greatest setting of each knob."""

    @abstractmethod
    def degree_histogram(self, n: int) -> Histogram:
        """Return the distinct degrees that a graph of ``n`` nodes is given, and their counts."""

    @abstractmethod
    def recipe(self, n: int, knobs: Knobs) -> Recipe:
        """Return what the engine draws from, at one setting of the knobs."""

    @abstractmethod
    def targets(self, n: int) -> dict[str, float]:
        """Return the statistics that the knobs are turned to meet."""

    def __eq__(self, other: object) -> bool:
        return same_fields(self, other)

    def __hash__(self) -> int:
        return hash((self.n, self.knobs))

    def size(self, n: int | None) -> int:
        return super().size(self.n if n is None else n)

    def expected_edges(self, n: int) -> float:
        return float(np.dot(*self.degree_histogram(n))) / 2 if n else 0.0

    def sample(
        self,
        n: int | None = None,
        *,
        rng: Rng = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> Graph:
        self.check_device(device)
        n, seed = self.size(n), seed_from(rng)
        require_room(n, self.expected_edges(n))
        draw, graph = self._settled(n, seed, threads, device)
        return self._graph(draw, seed, threads, device) if graph is None else graph

    def draw(self, n: int, seed: int) -> Draw:
        return self._draw_on(n, seed, None)

    def calibrated(
        self, n: int, seed: int, threads: int | None, device: str = "cpu"
    ) -> Trial[Drawn]:
        """Return the closest graph that a seed gives, with its knobs."""
        targets, edges = self.targets(n), self.expected_edges(n)

        def attempt(knobs: Knobs) -> tuple[Mapping[str, float], Drawn]:
            draw = SolvedDraw(self.recipe(n, knobs), seed, threads)
            is_streamed = edges > MOST_EDGES_MEASURED and device == "cpu"
            graph = None if is_streamed else self._graph(draw, seed, threads, device)
            if graph is not None and edges <= MOST_EDGES_MEASURED:
                degrees = degrees_of(graph, threads)
                found = {name: _STATISTICS[name](graph, threads=threads) for name in targets}
            else:
                summary = StreamSummary(n, edges, seed)
                for chunk in draw.chunks(threads) if graph is None else [graph.edges]:
                    summary.add(chunk)
                degrees, estimates = summary.degrees, summary.result(threads)
                found = {name: estimates[name] for name in targets}
            found |= {"degree_ks": self.degree_error(degrees), "max_degree": int(degrees.max())}
            return found, (draw, graph)

        # Small graphs are noisier, and cheaper to try again.
        most_trials = int(np.clip(4e6 / edges, 7, 30))
        start, tolerances = Knobs(*self.knobs), self.tolerances(n)
        if edges > _EDGES_WORTH_A_REHEARSAL:
            tolerances = np.maximum(
                tolerances, np.minimum(2 * tolerances, _TOLERANCE_OF_LARGE_GRAPHS)
            )
            if (smaller := n // _REHEARSAL_RATIO) > max(self.communities, 40 * edges / n):
                # The assortativity within reach depends on the size, so only the levels carry over.
                low, high, *_ = self.calibrated(smaller, seed, threads, device).knobs
                start = start._replace(low_level=low, high_level=high)
        trials = []
        for knobs in self.starts(n, start):
            trials.append(
                calibrate(attempt, targets, knobs, self.knob_bounds, most_trials, tolerances)
            )
            if (np.abs(gaps(trials[-1].measured, targets)) <= tolerances + _LOST).all():
                break
        return min(trials, key=lambda trial: np.abs(gaps(trial.measured, targets)).sum())

    def degree_error(self, degrees: Ints) -> float:
        """Return the KS distance from a graph's degrees to those that it was given."""
        return degree_ks(degrees, np.repeat(*self.degree_histogram(len(degrees))))

    @abstractmethod
    def tolerances(self, n: int) -> Floats:
        """Return the gaps from `targets` at which the search stops."""

    @abstractmethod
    def starts(self, n: int, knobs: Knobs) -> list[Knobs]:
        """Return where to search from at ``n`` nodes, given knobs that were set at another size.

        The next start is tried only if the search from the last got lost.
        """

    def check(self, n: int, trial: Trial[Drawn], threads: int | None) -> None:
        """Refuse a closest graph that is not close enough. By default any will do."""

    def _draw_on(self, n: int, seed: int, threads: int | None) -> Draw:
        return self._settled(n, seed, threads)[0]

    def _settled(
        self, n: int, seed: int, threads: int | None, device: str = "cpu"
    ) -> tuple[Draw, Graph | None]:
        edges, knobs = self.expected_edges(n), Knobs(*self.knobs)
        if not edges:
            return Gnp(p=0).draw(n, seed), None
        if self.targets(n):
            tried = int(n * min(MOST_EDGES_TRIED / edges, 1))
            trial = self.calibrated(tried, seed, threads, device)
            self.check(tried, trial, threads)
            if tried == n:
                return trial.outcome
            knobs = trial.knobs
        return SolvedDraw(self.recipe(n, knobs), seed, threads), None

    def _check_shared(self) -> None:
        knobs = checked_table("knobs", self.knobs, (len(Knobs._fields),), -100, 100)
        communities = whole_number("communities", self.communities, at_least=1, at_most=MOST_NODES)
        self._settle(n=super().size(self.n), knobs=tuple(knobs.tolist()), communities=communities)

    def _check_optional(self, name: str, least: float, most: float | None = None) -> None:
        if (value := getattr(self, name)) is not None:
            self._settle(**{name: real_number(name, value, at_least=least, at_most=most)})

    def _check_table(self, name: str, shape: tuple[int, ...], least: float, most: float) -> None:
        self._settle(**{name: checked_table(name, getattr(self, name), shape, least, most)})

    def _check_columns(self, **least: int) -> None:
        """Check that these fields are whole numbers, one for each count, and that counts make n."""
        shape = (np.size(vars(self)["counts"]),)
        for name, lowest in least.items():
            column = checked_table(name, getattr(self, name), shape, lowest, self.n, whole=True)
            self._settle(**{name: column})
        if (total := vars(self)["counts"].sum()) != self.n:
            raise ValueError(f"the counts must add up to n, {self.n:,}, not {total:,}")


def checked_table(
    name: str,
    values: object,
    shape: tuple[int, ...],
    least: float,
    most: float,
    whole: bool = False,
) -> Array:
    """Return a read-only copy of an array, if it has this shape and lies within these bounds."""
    table = np.array(values, float)
    if table.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {table.shape}")
    for wrong in table[~((table >= least) & (table <= most)) | (whole & (table % 1 != 0))][:1]:
        kind = "whole numbers" if whole else "numbers"
        raise ValueError(f"{name} must be {kind} from {least:g} to {most:g}, not {wrong:g}")
    checked = table.astype(np.int64) if whole else table
    checked.flags.writeable = False
    return checked
