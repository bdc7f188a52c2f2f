"""``graphdial measure``."""

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from graphdial.cli import console, options, reading

if TYPE_CHECKING:
    from graphdial.measures.tables import Table


def measure(
    file: reading.GraphFile,
    how: reading.Options,
    full: Annotated[
        bool,
        Option(
            "--full", help="Add the tail, components, cores, distances, spectrum and modularity."
        ),
    ] = False,
    statistics: Annotated[
        list[str] | None,
        Option("--statistic", metavar="NAME", help="Add one, such as motifs. It may be repeated."),
    ] = None,
    threads: options.Threads = None,
    as_json: options.AsJson = False,
) -> None:
    """Show a graph's size, degrees, clustering and assortativity, and what its kind calls for."""
    from graphdial.measures import summary

    names = statistic_names(statistics or [])
    measures = summary.measure(how.read(file, threads), threads, full=full, statistics=names)
    show(measures.table(), measures if as_json else None)


def statistic_names(typed: Iterable[str]) -> list[str]:
    """Return the statistics that were asked for, with hyphens or with underscores."""
    from graphdial.measures.registry import STATISTICS

    return [checked_choice("--statistic", name.replace("-", "_"), STATISTICS) for name in typed]


def checked_choice(option: str, value: str, choices: Collection[str]) -> str:
    """Return an option's value, if it is one of the choices."""
    if value not in choices:
        raise BadParameter(f"{value!r} is not one of {', '.join(choices)}", param_hint=option)
    return value


def show(table: "Table", as_json: Mapping[str, Any] | None) -> None:
    """Print a result's table, or the JSON object if there is one, and then its notes."""
    if as_json is None:
        console.print_table(table.header, table.rows)
    else:
        console.print_json(as_json)
    for note in table.notes:
        console.notice(f"Note: {note}")
