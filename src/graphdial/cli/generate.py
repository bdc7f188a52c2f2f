"""``graphdial generate``."""

from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from graphdial.cli import console, options, tuned, writing

_DEGREES, _SHAPE, _COMMUNITIES = "Degrees", "Clustering and mixing", "Communities"
_PEOPLE, _KINDS = "A population", "Directions, sides and weights"


def _dial(metavar: str, panel: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel=panel, show_default=False)


def _flag(name: str, panel: str, help: str) -> Any:
    return Option(name, help=help, rich_help_panel=panel)


Dial = float | None
Count = int | None
File = Path | None
Name = str | None


def generate(
    output: writing.Output,
    nodes: writing.Nodes = None,
    mean_degree: Annotated[Dial, _dial("K", _DEGREES, "The mean degree, or arcs per node.")] = None,
    exponent: Annotated[
        Dial, _dial("G", _DEGREES, "P(degree = k) falls as k^-G. Without it, degrees are Poisson.")
    ] = None,
    min_degree: Annotated[Count, _dial("K", _DEGREES, "The least degree.")] = None,
    max_degree: Annotated[Count, _dial("K", _DEGREES, "The greatest degree.")] = None,
    degrees: Annotated[
        File, _dial("FILE", _DEGREES, "Line i is node i's degree, or its in- and out-degree.")
    ] = None,
    transitivity: Annotated[Dial, _dial("C", _SHAPE, "3 x triangles / wedges.")] = None,
    clustering: Annotated[Dial, _dial("C", _SHAPE, "The mean local clustering.")] = None,
    assortativity: Annotated[
        Dial, _dial("R", _SHAPE, "Pearson's correlation of the degrees at an edge's ends.")
    ] = None,
    rank_assortativity: Annotated[
        Dial, _dial("R", _SHAPE, "Spearman's, which hubs do not bind.")
    ] = None,
    connected: Annotated[bool, _flag("--connected", _SHAPE, "Make one component.")] = False,
    communities: Annotated[
        int, _dial("K", _COMMUNITIES, "How many to make. --node-data gives each node's.")
    ] = 1,
    community_exponent: Annotated[
        Dial, _dial("T", _COMMUNITIES, "P(size = s) falls as s^-T. Without it, they are equal.")
    ] = None,
    community_sizes: Annotated[
        File, _dial("FILE", _COMMUNITIES, "Their sizes outright, one a line.")
    ] = None,
    mixing: Annotated[
        Dial, _dial("MU", _COMMUNITIES, "The share of edges between them: 0.1, or 0 with --within.")
    ] = None,
    attributes: Annotated[
        File, _dial("TABLE", _PEOPLE, "Its rows are the nodes, and the output uses their names.")
    ] = None,
    degree_column: Annotated[Name, _dial("COLUMN", _PEOPLE, "Each person's degree.")] = None,
    within: Annotated[
        Name, _dial("COLUMN", _PEOPLE, "Join people within households, schools or the like.")
    ] = None,
    cliques: Annotated[bool, _flag("--cliques", _PEOPLE, "Join everyone within each.")] = False,
    mixing_matrix: Annotated[
        Name,
        _dial("COLUMN=FILE", _PEOPLE, "Row a, column b: the mean contacts of an a among the b."),
    ] = None,
    directed: Annotated[
        bool, _flag("--directed", _KINDS, "Make arcs. --exponent is the in-degrees'.")
    ] = False,
    out_exponent: Annotated[Dial, _dial("G", _KINDS, "The out-degrees' exponent.")] = None,
    reciprocity: Annotated[
        Dial, _dial("R", _KINDS, "The share of arcs whose reverse is an arc.")
    ] = None,
    right_nodes: Annotated[
        Count,
        Option(
            metavar="N",
            parser=writing.count,
            help="Make two modes. The other options describe the left side.",
            rich_help_panel=_KINDS,
        ),
    ] = None,
    right_exponent: Annotated[Dial, _dial("G", _KINDS, "The right side's exponent.")] = None,
    bipartite_clustering: Annotated[
        Dial, _dial("C", _KINDS, "4 x four-cycles / paths of three edges.")
    ] = None,
    edge_weights: Annotated[
        Name, _dial("LAW|FILE", _KINDS, "Such as lognormal:mu=0,sigma=1, or a file of weights.")
    ] = None,
    weight_overlap: Annotated[
        Dial, _dial("R", _KINDS, "The rank correlation of weight with overlap.")
    ] = None,
    node_data: writing.NodeData = None,
    classes: tuned.Classes = None,
    class_sizes: tuned.ClassSizes = None,
    homophily: tuned.Homophily = None,
    features: tuned.Features = None,
    separation: tuned.Separation = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: writing.Device = writing.Devices.cpu,
    scheduler: writing.Scheduler = None,
    format: writing.Format = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a graph with the degrees, clustering and assortativity you ask for.

    \b
    graphdial generate --nodes 100000 --mean-degree 20 --exponent 2.8 --clustering 0.3 -o graph.txt
    """
    has_nodes = (nodes, attributes, community_sizes) != (None,) * 3
    has_degrees = cliques or (mean_degree, degree_column, mixing_matrix) != (None,) * 3
    if degrees is None and not (has_nodes and has_degrees):
        raise BadParameter("give --nodes and --mean-degree, or --degrees")
    if degrees is not None and (mean_degree, exponent) != (None, None):
        raise BadParameter("--degrees takes the place of --mean-degree and --exponent")
    if None not in (assortativity, rank_assortativity):
        raise BadParameter("give --assortativity or --rank-assortativity, not both")
    if mixing_matrix is not None and not all(mixing_matrix.partition("=")):
        raise BadParameter("give COLUMN=FILE, as in age=contacts.csv", param_hint="--mixing-matrix")
    task = tuned.Task(node_data, classes, class_sizes, homophily, features, separation)
    task.check(scheduler)

    from graphdial.cli import parameters
    from graphdial.fitting.dial import dial
    from graphdial.io.degrees import read_degrees, read_numbers

    listed = None if degrees is None else read_degrees(degrees, directed=directed or None)
    column, _, matrix = (mixing_matrix or "").partition("=")
    model = dial(
        n=nodes,
        mean_degree=mean_degree,
        exponent=exponent,
        min_degree=min_degree,
        max_degree=max_degree,
        degrees=listed,
        transitivity=transitivity,
        clustering=clustering,
        assortativity=assortativity,
        rank_assortativity=rank_assortativity,
        connected=connected,
        communities=communities,
        community_exponent=community_exponent,
        community_sizes=None if community_sizes is None else read_numbers(community_sizes, "size"),
        mixing=mixing,
        attributes=attributes,
        degree_column=degree_column,
        within=within,
        cliques=cliques,
        mixing_matrix={column: Path(matrix)} if matrix else None,
        directed=directed or (listed is not None and listed.ndim == 2),
        out_exponent=out_exponent,
        reciprocity=reciprocity,
        right_nodes=right_nodes,
        right_exponent=right_exponent,
        bipartite_clustering=bipartite_clustering,
        edge_weights=None if edge_weights is None else parameters.edge_weights(edge_weights),
        weight_overlap=weight_overlap,
        threads=threads,
    )
    if model.population and (outside := model.n - len(model.population.members)):
        console.notice(
            f"Note: {outside:,} of {model.n:,} people have an empty cell, and so no edges. The "
            "mean degree and clustering are met among the others; the table counts everyone."
        )
    written = writing.write_sample(
        model,
        None,
        output,
        seed=seed,
        threads=threads,
        device=device,
        scheduler=scheduler,
        format=format,
        node_data=node_data,
        labeller=task.labeller,
    )
    asked = model.expected(model.n)
    writing.report(
        written, asked, "asked", as_json, tuned.further_results(model, written, asked, threads)
    )
