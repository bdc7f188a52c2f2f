"""Write a draw as Parquet parts, one task and one part a region."""

from collections.abc import Sequence
from typing import Any

from dask.base import tokenize
from distributed import Client

from graphdial import __version__
from graphdial.cluster.client import TASK_OPTIONS, releasing, wait_for, while_wanted
from graphdial.engine.draw import Draw
from graphdial.io.parts import Folder
from graphdial.runtime.compiled import digest_of_kernels


def write_parts(client: Client, draw: Draw, folder: Folder, identity: object) -> dict[str, int]:
    """Write the parts that are missing, and return each part's number of edges by name.

    Parts are named after ``identity``, which must settle the graph. So a run takes over the parts
    of an earlier one only if they are its own, and an older graph stays whole beside them.
    """
    run = tokenize(__version__, digest_of_kernels(), draw.regions, identity)[:12]
    names = [f"part-{run}-{region:05d}.parquet" for region in range(draw.regions)]
    counts = folder.finished_parts()
    if missing := [(region, name) for region, name in enumerate(names) if name not in counts]:
        counts |= _write_regions(client, draw, folder, missing)
    for name in set(names).difference(folder.names()):
        raise FileNotFoundError(
            f"a worker wrote {name}, but it is not in {folder.path}: "
            "every worker and this machine must share the folder"
        )
    return {name: counts[name] for name in names}


def _write_regions(
    client: Client, draw: Draw, folder: Folder, parts: Sequence[tuple[int, str]]
) -> dict[str, int]:
    # Unlike scattered data, a task's result is made again if the worker that holds it dies.
    sent = client.submit(_share, draw, **TASK_OPTIONS)
    found = client.map(_find_hubs, range(draw.regions), draw=sent, **TASK_OPTIONS)
    hubs = client.submit(_share, found, **TASK_OPTIONS)
    tasks = client.map(_write_region, parts, draw=sent, hubs=hubs, folder=folder, **TASK_OPTIONS)
    del found
    with releasing(*tasks, hubs, sent):
        wait_for(client, "Writing regions", tasks)
        return dict(task.result() for task in tasks)


def _share(value: Any) -> Any:
    return value


def _find_hubs(region: int, draw: Draw) -> Any:
    return draw.hubs(region)


def _write_region(
    part: tuple[int, str], draw: Draw, hubs: Sequence[Any], folder: Folder
) -> tuple[str, int]:
    region, name = part
    return name, folder.write_part(name, draw.n, while_wanted(draw.region_chunks(region, hubs)))
