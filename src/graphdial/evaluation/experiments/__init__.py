"""The experiments of the two papers. Each module's ``run`` returns a table and a figure."""

import csv
import io
from pathlib import Path

from graphdial.evaluation.experiments import (
    hscm_degrees,
    hscm_entropy,
    knobs,
    real_networks,
    recovery,
    rewiring,
    tails,
)
from graphdial.evaluation.experiments.common import QUICK_GRAPHS, Settings
from graphdial.io.atomic import check_writable, replacing
from graphdial.io.cells import as_text
from graphdial.measures.tables import Table
from graphdial.runtime.checks import one_of

EXPERIMENTS = {
    "e1": tails.run,
    "e2": knobs.run,
    "e3": recovery.run,
    "e4": real_networks.run,
    "e5": rewiring.run,
    "hscm-degrees": hscm_degrees.run,
    "hscm-entropy": hscm_entropy.run,
}


def run(name: str, settings: Settings, folder: Path) -> Table:
    """Run an experiment, write ``name.png`` and ``name.csv`` in ``folder``, return the table."""
    experiment = EXPERIMENTS[one_of("the experiment", name, EXPERIMENTS)]
    folder.mkdir(parents=True, exist_ok=True)
    check_writable(folder)
    table, figure = experiment(settings)
    if settings.quick and experiment is not hscm_entropy.run:
        warning = (
            f"a quick run: each mean, deviation, standard error and interval rests on only "
            f"{QUICK_GRAPHS} graphs"
        )
        table = table._replace(notes=(*table.notes, warning))
        figure.suptitle(f"{figure.get_suptitle()} (only {QUICK_GRAPHS} graphs a point)")
    with replacing(folder / f"{name}.png") as file:
        figure.savefig(file, format="png", dpi=130)
    text = io.StringIO()
    # A row may be named after one of the user's files.
    rows = ([as_text(str(name)), *values] for name, *values in table.rows)
    csv.writer(text).writerows([table.header, *rows])
    with replacing(folder / f"{name}.csv") as file:
        file.write(text.getvalue().encode())
    return table
