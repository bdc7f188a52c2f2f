"""What theory says about a model, gathered in one table."""

import math
from dataclasses import dataclass, field

from graphdial.marks.kernels import NAMED_KERNELS
from graphdial.measures.tables import Table, Tabular
from graphdial.models.base import Model
from graphdial.models.colas import CoLaS
from graphdial.models.geometric import Geometric
from graphdial.models.hscm import HSCM
from graphdial.models.soft_configuration import SoftConfiguration
from graphdial.theory.colas.geometry import kernel_constants


@dataclass(frozen=True)
class Prediction(Tabular):
    """Statistics by name: in the ``limit`` of many nodes, and ``at_size`` for ``nodes`` of them.

    Examples
    --------
    >>> import graphdial as gd
    >>> gd.predict(gd.HSCM(alpha=2, nu=10)).limit["mean_degree"]
    10.0
    """

    nodes: int | None
    limit: dict[str, float] = field(default_factory=dict)
    at_size: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def table(self) -> Table:
        columns = {"limit": self.limit, f"{self.nodes or 0:,} nodes": self.at_size}
        shown = {title: values for title, values in columns.items() if values}
        names = self.limit | self.at_size
        rows = [[name, *(values.get(name) for values in shown.values())] for name in names]
        return Table(["statistic", *shown], rows, self.notes)


def predict(model: Model, n: int | None = None) -> Prediction:
    """Return what theory says about a model's graphs, without sampling.

    CoLaS, the HSCM, the soft configuration model and the geometric graph at temperature 0 have
    theory. ``n`` adds what is known exactly at that size.

    Examples
    --------
    >>> import graphdial as gd
    >>> prediction = gd.predict(gd.HSCM(alpha=1.1, nu=4.92), n=10_000)
    >>> prediction.limit["mean_degree"], round(prediction.at_size["mean_degree"], 2)
    (4.92, 1.73)
    """
    match model:
        case CoLaS():
            return _colas(model, model.n if n is None else n)
        case HSCM():
            return _hscm(model, model.n if n is None else n)
        case SoftConfiguration():
            return Prediction(model.size(n), at_size=_soft(model) | {"entropy": model.entropy()})
        case Geometric(temperature=0):
            return _geometric(model, n)
    raise ValueError(
        f"there is no theory for this {type(model).__name__} model, only for CoLaS, the HSCM, the "
        "soft configuration model and geometric graphs at temperature 0: sample and measure it"
    )


def _colas(model: CoLaS, n: int | None) -> Prediction:
    limits = model.limits()
    names = ["mean_degree", "degree_variance", "transitivity", "assortativity"]
    names += ["sorting", "common_neighbours"]
    names += [
        name for name in ("exponent", "tail_constant") if math.isfinite(getattr(limits, name))
    ]
    limit = {name: getattr(limits, name) for name in names}
    limit["kappa2"], limit["kappa3"] = model.kernel_constants()
    at_size = {} if n is None else {"mean_degree": model.mean_degree(n)}
    return Prediction(n, limit, at_size, limits.notes)


def _hscm(model: HSCM, n: int | None) -> Prediction:
    def degrees(size: int | None) -> dict[str, float]:
        isolated = float(model.degree_pmf(0, size))
        return {"mean_degree": model.mean_degree(size), "isolated_share": isolated}

    limit = degrees(None) | {"exponent": model.exponent}
    if n is None:
        return Prediction(None, limit)
    at_size = degrees(n) | {"graphon_entropy": model.graphon_entropy(n)}
    at_size["entropy_lower_bound"], at_size["entropy_upper_bound"] = model.entropy_bounds(n)
    return Prediction(n, limit, at_size)


def _soft(model: SoftConfiguration) -> dict[str, float]:
    if model.degrees is not None:
        return {"mean_degree": float(model.degrees.mean())}
    values = {"arcs": float(model.out_degrees.sum())}
    if model.mutual_degrees is not None and values["arcs"]:
        values["reciprocity"] = float(model.mutual_degrees.sum()) / values["arcs"]
    return values


def _geometric(model: Geometric, n: int | None) -> Prediction:
    kappa2, kappa3 = kernel_constants(NAMED_KERNELS["ball"], model.dimension)
    limit = dict.fromkeys(("transitivity", "assortativity"), kappa3 / kappa2**2)
    at_size = {} if n is None else dict(model.expected(model.size(n)))
    return Prediction(n, limit, at_size, ("The limits hold while the radius shrinks to 0.",))
