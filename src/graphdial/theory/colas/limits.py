"""The statistics of CoLaS as n grows."""

import math
from dataclasses import dataclass

import numpy as np

from graphdial.runtime.blas import one_blas_thread
from graphdial.theory.colas.moments import first_order_moments, moments
from graphdial.theory.colas.parameters import Parameters
from graphdial.theory.colas.tails import tail_constant, tail_index


@dataclass(frozen=True)
class Limits:
    """What the statistics of a CoLaS graph tend to.

    Attributes
    ----------
    mean_degree, degree_variance
        Those of the mixed-Poisson degree law; infinite if they grow with n.
    transitivity, assortativity
        NaN where the limit is degenerate and its value unknown.
    sorting, common_neighbours
        The two terms that add up to ``assortativity``: the covariance of the ends' expected
        degrees, and the neighbours that the ends share.
    tail_index, tail_constant
        P(degree ≥ t) ~ ``tail_constant`` · t^−``tail_index``. A lighter tail has an infinite index.
    notes
        Why any limit is degenerate.
    """

    mean_degree: float
    degree_variance: float
    transitivity: float
    assortativity: float
    sorting: float
    common_neighbours: float
    tail_index: float
    tail_constant: float
    notes: tuple[str, ...]

    @property
    def exponent(self) -> float:
        """The γ in P(degree = k) ~ k^−γ."""
        return self.tail_index + 1


@one_blas_thread()
def limits(model: Parameters) -> Limits:
    """Return the limits, by quadrature."""
    index = tail_index(model)
    edges, wedges, stars, paths, triangles = np.array(moments(model))
    with np.errstate(invalid="ignore", divide="ignore"):
        neighbour_degree = wedges / edges
        spread = stars / edges - neighbour_degree**2 + neighbour_degree
        mean, variance = edges, wedges - edges**2 + edges
        transitivity = triangles / wedges
        sorting = (paths / edges - neighbour_degree**2) / spread
        shared = triangles / edges / spread

    # Hubs that meet only by chance add to the denominators faster than to the numerators.
    hubs_dilute = not model.copula.gathers_hubs
    notes = []
    if not index > 1:
        mean = math.inf
        notes.append("The mean degree grows with n, because the tail index is not above 1.")
    if not index > 2:
        variance = math.inf
        transitivity = 0.0 if hubs_dilute and index > 4 / 3 else math.nan
        notes.append(_degenerate("transitivity", transitivity, "second", 2))
    if not index > 3:
        sorting = shared = 0.0 if hubs_dilute and index > 2 else math.nan
        notes.append(_degenerate("assortativity", sorting, "third", 3))
    for name, value, needs in (
        ("mean degree", mean, 1),
        ("transitivity", transitivity, 2),
        ("assortativity", sorting + shared, 3),
    ):
        if index > needs and math.isnan(value):
            notes.append(
                f"The limit of the {name} is finite but out of reach: it is set by weights too "
                "rare or too large for floating point, and no graph comes near it."
            )
    return Limits(
        mean_degree=float(mean),
        degree_variance=float(variance),
        transitivity=float(transitivity),
        assortativity=float(sorting + shared),
        sorting=float(sorting),
        common_neighbours=float(shared),
        tail_index=index,
        tail_constant=tail_constant(model),
        notes=tuple(notes),
    )


def first_order_transitivity(model: Parameters) -> float:
    """Return (λ/ρ) (κ₃/κ₂²) E[m₂³] / E[m₂ m₁²], the slope that transitivity starts with."""
    if model.heavy_tail:
        raise ValueError("the first-order formula holds at fixed range, not under heavy tails")
    needs = 6 if model.copula.gathers_hubs else 2
    if model.weights.tail_index <= needs:
        raise ValueError(
            f"the first-order formula needs weights of tail index above {needs} under this copula, "
            f"not {model.weights.tail_index:g}"
        )
    found = first_order_moments(model)
    return found.triangles / found.wedges


def _degenerate(name: str, value: float, moment: str, needs: int) -> str:
    outcome = "tends to 0, slowly" if value == 0 else "has no known limit"
    return (
        f"The {name} is degenerate and {outcome}: the degrees' {moment} moment is infinite, "
        f"because the tail index is not above {needs}."
    )
