"""The comparison as one HTML page. Its plots are embedded images, and it runs no script."""

import base64
import html
import io
import itertools
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphdial.evaluation import plots
from graphdial.graph import Graph
from graphdial.measures.tables import Table

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""

_PLOTS: dict[str, Callable[..., Axes]] = {
    "Degrees": plots.plot_degrees,
    "Clustering by degree": plots.plot_clustering,
    "Neighbour degree by degree": plots.plot_neighbour_degrees,
    "Distances in the largest component": plots.plot_distances,
    "Cores": plots.plot_cores,
    "Hill plot of the degrees' tail": plots.plot_hill,
}

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 78rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem } h2 { font-size: 1.15rem; margin-top: 2rem }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .9rem; text-align: right; border-bottom: 1px solid #e4e4e4 }
th { border-bottom-color: #222 } td { white-space: nowrap }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
.key { position: sticky; top: 0; background: #fff; margin: 0; padding: .5rem 0 }
.key span { margin-right: 1.5rem }
.key i { display: inline-block; width: 1.4rem; height: .25rem; margin: 0 .4rem .25rem 0 }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr));
         gap: 1.2rem }
figure { margin: 0 } figcaption { font-weight: 600 } img { width: 100% }
"""


def comparison_page(tables: Sequence[Table], graphs: Sequence[Graph], names: Sequence[str]) -> str:
    """Return the page. The names appear only as escaped text, never inside an image."""
    key = "".join(
        f'<span><i style="background: {colour}"></i>{html.escape(name)}</span>'
        for name, colour in zip(names, itertools.cycle(_COLOURS))
    )
    figures = "\n".join(_figure(title, plot, graphs) for title, plot in _PLOTS.items())
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{html.escape(" · ".join(names))}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>Graph comparison</h1>
{"".join(f'<div class="table">{table.html()}</div>' for table in tables)}
<h2>Distributions</h2>
<p class="key">{key}</p>
<div class="plots">
{figures}
</div>
</body>
</html>
"""


def _figure(title: str, plot: Callable[..., Axes], graphs: Sequence[Graph]) -> str:
    figure = Figure(figsize=(4.4, 3.3), layout="constrained")
    ax = figure.add_subplot()
    ax.set_prop_cycle(color=_COLOURS)
    ax.spines[["top", "right"]].set_visible(False)
    plot(*graphs, ax=ax)
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
    return f'<figure><figcaption>{title}</figcaption><img alt="{title}" src="{source}"></figure>'
