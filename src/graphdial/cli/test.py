"""``graphdial test``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from graphdial.cli import options, reading
from graphdial.cli.measure import checked_choice, show, statistic_names

if TYPE_CHECKING:
    from graphdial.graph import Graph

_REPORTED = (
    *("entries", "observed", "mean", "sd", "interval"),
    *("ratio", "z", "p", "p_corrected", "fitted"),
)


def null_test(
    file: reading.GraphFile,
    how: reading.Options,
    null: Annotated[
        str,
        Option(
            metavar="NAME",
            help="configuration, reciprocal, joint-degree, clustering, block, strength, "
            "soft-configuration, hscm, tuned, or a file MODEL.json.",
        ),
    ] = "configuration",
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="The attribute whose values are the blocks.")
    ] = None,
    statistics: Annotated[
        list[str] | None,
        Option(
            "--statistic",
            metavar="NAME",
            help="Any row of 'measure --full', or motifs, triads, rich_club, small_world, "
            "four_cycles or spectral_gap. It may be repeated. The default is transitivity, "
            "clustering and assortativity, and what the graph's kind calls for.",
        ),
    ] = None,
    samples: Annotated[int, Option(min=1, help="How many graphs to draw from the null.")] = 200,
    alternative: Annotated[str, Option(help="two-sided, greater or less.")] = "two-sided",
    html: Annotated[
        Path | None, Option(metavar="REPORT.html", help="Also write a page with plots.")
    ] = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    as_json: options.AsJson = False,
) -> None:
    """Ask whether a graph's statistics are surprising under a null model."""
    from graphdial.evaluation.nulls import NULLS
    from graphdial.evaluation.nulls.ranks import ALTERNATIVES
    from graphdial.evaluation.nulls.result import results_table, save_results_page
    from graphdial.evaluation.significance import null_tests
    from graphdial.io.atomic import check_writable
    from graphdial.models.file import load

    names = statistic_names(statistics or [])
    checked_choice("--alternative", alternative, ALTERNATIVES)
    is_file = Path(null).suffix == ".json"
    model = load(null) if is_file else checked_choice("--null", null, NULLS)
    if html is not None:
        check_writable(html)

    graph = how.read(file, threads)
    tests = null_tests(
        graph,
        names or _called_for(graph, null),
        null=model,
        by=by,
        samples=samples,
        alternative=alternative,
        rng=seed,
        threads=threads,
    )
    if html is not None:
        save_results_page(tests, file.name, html)
    result = {
        "null": null,
        "samples": samples,
        "alternative": alternative,
        "seed": tests[0].seed,
        "statistics": {t.statistic: {key: getattr(t, key) for key in _REPORTED} for t in tests},
    }
    show(results_table(tests), result if as_json else None)


def _called_for(graph: "Graph", null: str) -> list[str]:
    """Return the default statistics. Those of a kind need a null that is sure to keep that kind."""
    from graphdial.evaluation.nulls import NULLS
    from graphdial.measures.kinds import ATTRIBUTED

    names = ["transitivity", "clustering", "assortativity"]
    if graph.sides is not None:
        names += ["bipartite_clustering", "nestedness"]
    if null in NULLS and null != "hscm":
        names += ["reciprocity"] * graph.directed + ["weight_overlap"] * (graph.weights is not None)
    return names + ["homophily"] * ATTRIBUTED.holds(graph)
