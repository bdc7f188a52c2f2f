"""``graphdial test``."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from graphdial.cli import options, reading
from graphdial.cli.measure import show

_DEFAULT_STATISTICS = ("transitivity", "clustering", "assortativity")
_REPORTED = ("observed", "mean", "sd", "interval", "z", "p", "fitted")


def null_test(
    file: reading.GraphFile,
    how: reading.Options,
    null: Annotated[
        str,
        Option(
            metavar="NAME",
            help="configuration, soft-configuration, hscm, tuned, or a file MODEL.json.",
        ),
    ] = "configuration",
    statistics: Annotated[
        list[str] | None,
        Option(
            "--statistic",
            metavar="NAME",
            help="Any row of 'measure --full'; may be repeated. "
            "The default is transitivity, clustering and assortativity.",
        ),
    ] = None,
    samples: Annotated[int, Option(min=1, help="How many graphs to draw from the null.")] = 200,
    alternative: Annotated[str, Option(help="two-sided, greater or less.")] = "two-sided",
    seed: options.Seed = None,
    threads: options.Threads = None,
    as_json: options.AsJson = False,
) -> None:
    """Ask whether a graph's statistics are surprising under a null model."""
    from graphdial.evaluation.nulls import NULLS
    from graphdial.evaluation.significance import ALTERNATIVES, null_tests, results_table
    from graphdial.measures.registry import STATISTICS
    from graphdial.models.file import load

    names = [name.replace("-", "_") for name in statistics or _DEFAULT_STATISTICS]
    for name in names:
        _check_choice("--statistic", name, STATISTICS)
    _check_choice("--alternative", alternative, ALTERNATIVES)
    is_file = Path(null).suffix == ".json"
    model = load(null) if is_file else _check_choice("--null", null, NULLS)

    graph = how.read(file, threads)
    tests = null_tests(
        graph,
        names,
        null=model,
        samples=samples,
        alternative=alternative,
        rng=seed,
        threads=threads,
    )
    result = {
        "null": null,
        "samples": samples,
        "alternative": alternative,
        "seed": tests[0].seed,
        "statistics": {t.statistic: {key: getattr(t, key) for key in _REPORTED} for t in tests},
    }
    show(results_table(tests), result if as_json else None)


def _check_choice(option: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise BadParameter(f"{value!r} is not one of {', '.join(choices)}", param_hint=option)
    return value
