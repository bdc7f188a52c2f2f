"""``graphdial reproduce``."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from graphdial.cli import console, measure, options


class Experiment(StrEnum):
    e1 = "e1"
    e2 = "e2"
    e3 = "e3"
    e4 = "e4"
    e5 = "e5"
    hscm_degrees = "hscm-degrees"
    hscm_entropy = "hscm-entropy"


def reproduce(
    output: Annotated[Path, Option("--output", "-o", help="The folder for figures and tables.")],
    experiments: Annotated[
        list[Experiment] | None,
        Argument(metavar="[EXPERIMENT]...", help="Which to run.", case_sensitive=False),
    ] = None,
    networks: Annotated[
        Path | None, Option(help="A folder of graph files, which e4 needs.")
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Draw only three small graphs a setting, for a first look.")
    ] = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    as_json: options.AsJson = False,
) -> None:
    """Run the papers' experiments, and set the results beside theirs. By default, all of them.

    \b
    e1            degree tails in the two regimes of CoLaS
    e2            what each of its three parameters moves
    e3            recovering lam and theta from one graph
    e4            fits to real networks
    e5            tuning theta against rewiring
    hscm-degrees  the degree distribution of the HSCM
    hscm-entropy  the convergence of its entropy
    """
    from graphdial.evaluation.experiments import run
    from graphdial.evaluation.experiments.common import Settings
    from graphdial.runtime.seeds import seed_from

    chosen = list(dict.fromkeys(experiments or Experiment))
    if networks is None and Experiment.e4 in chosen:
        if experiments:
            raise BadParameter("e4 needs a folder of graph files", param_hint="--networks")
        chosen.remove(Experiment.e4)
        console.notice("Note: leaving out e4, which needs --networks FOLDER")
    files = () if networks is None else tuple(sorted(networks.iterdir()))
    settings = Settings(seed_from(seed), threads, quick, files)
    console.notice(f"Seed: {settings.seed}")

    results: dict[str, object] = {"seed": settings.seed}
    for name in chosen:
        table = run(name, settings, output)
        rows = [dict(zip(table.header, row, strict=True)) for row in table.rows]
        results[name] = {"rows": rows, "notes": table.notes}
        if not as_json:
            print(f"\n{name}")
            measure.show(table, None)
    if as_json:
        console.print_json(results)
    console.notice(f"Wrote the figures and tables to {output}")
