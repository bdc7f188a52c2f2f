"""Billions of edges: streaming, Dask and CUDA, each job in a process of its own.

    python benchmarks/large.py [JOB]... [--scale 0.01]

At full scale the jobs need 9 GB in the temporary folder. Peak memory is read as on Linux.
"""

import argparse
import json
import logging
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from timing import yardstick

import graphdial as gd

TARGETS = {"mean-degree": 40, "exponent": 2.8, "clustering": 0.3, "rank-assortativity": 0.2}


def colas(n, mean_degree=40, alpha=2.5):
    """Return CoLaS-HT in the plane, joining about four in five of the pairs within reach."""
    weights, copula = gd.Pareto(alpha), gd.Frank(2)
    rho = mean_degree / (0.8 * np.pi * (alpha / (alpha - 1)) ** 2)
    return gd.CoLaS(rho=rho, weights=weights, copula=copula).with_mean_degree(mean_degree, n=n)


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def peak_gb(who=resource.RUSAGE_SELF):
    return resource.getrusage(who).ru_maxrss * 1024 / 1e9


def start_command(*words):
    arguments = [sys.executable, "-m", "graphdial", *map(str, words), "--seed", "1", "--json"]
    return subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    )


def run_command(*words):
    seconds, (output, _) = timed(lambda: start_command(*words).communicate())
    return {"seconds": seconds, "peak GB": peak_gb(resource.RUSAGE_CHILDREN), **json.loads(output)}


def sample_words(n, folder):
    colas(n).save(folder / "model.json")
    return "sample", folder / "model.json", "--nodes", n


def discard(scale, folder):
    """Stream 10⁹ edges into a consumer that drops them."""
    n = int(5e7 * scale)
    model = colas(n)
    model.sample(100_000, rng=1)
    seconds, edges = timed(lambda: sum(map(len, model.stream(n, rng=1))))
    yield {"seconds": seconds, "peak GB": peak_gb(), "edges": edges}


def parquet(scale, folder):
    """Write the same edges to one Parquet file with the command, closing table included."""
    yield run_command(*sample_words(int(5e7 * scale), folder), "-o", folder / "graph.parquet")


def generate(scale, folder):
    """Generate with targets at 10⁶ nodes and at 10⁷."""
    targets = [word for name, value in TARGETS.items() for word in (f"--{name}", value)]
    for n in int(1e6 * scale), int(1e7 * scale):
        yield run_command("generate", "--nodes", n, *targets, "-o", folder / "graph.parquet")


def unclustered(scale, folder):
    """Generate the same degrees at 10⁷ nodes with no targets, so that every edge is a shortcut."""
    words = "--nodes", int(1e7 * scale), "--mean-degree", 40, "--exponent", 2.8
    yield run_command("generate", *words, "-o", folder / "graph.parquet")


def cluster(scale, folder):
    """Write the same edges as Parquet parts with one Dask worker and with two, and measure them."""
    from distributed import Client

    n = int(5e7 * scale)
    model = colas(n)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    for workers in 1, 2:
        with (
            Client(n_workers=workers, silence_logs=logging.ERROR, **options) as client,
            tempfile.TemporaryDirectory(dir=folder) as parts,
        ):
            model.write(parts, 600_000, rng=1, scheduler=client)
            seconds, written = timed(partial(model.write, parts, n, rng=1, scheduler=client))
            peak = max(client.run(peak_gb).values())
        yield {"workers": workers, "seconds": seconds, "peak GB": peak, **written.measures}


def interrupt(scale, folder):
    """Press Ctrl-C while the command writes, alone and on a local cluster."""
    # Started in the background, this process ignores Ctrl-C, and its children would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    words = sample_words(int(5e7 * scale), folder)
    for way in ("-o", folder / "graph.parquet"), ("-o", folder / "parts", "--scheduler", "local"):
        process = start_command(*words, *way)
        while process.poll() is None and not any(folder.rglob("*.unfinished")):
            time.sleep(0.05)
        time.sleep(5 * scale)
        os.killpg(process.pid, signal.SIGINT)
        seconds, status = timed(process.wait)
        yield {"output": way[1].name, "seconds": seconds, "status": status}


def trillion(scale, folder):
    """Run both tasks of one region of a graph with 10¹² edges, without the other regions' hubs."""
    from graphdial.graph import Chunk
    from graphdial.io.write import write_chunks

    n = int(5e10 * scale)
    draw = colas(n).draw(n, 1)
    region, sizes = draw.regions // 4, []
    draw.hubs(region + 1)
    seconds, hubs = timed(partial(draw.hubs, region))
    tiles = [entry.tile for entry in hubs.values()]
    size = sum(field.nbytes for tile in tiles for field in tile if isinstance(field, np.ndarray))
    count = sum(int(tile.layer_starts[-1]) for tile in tiles)
    yield {"regions": draw.regions, "seconds": seconds, "hubs": count, "hub bytes": size}
    chunks = (sizes.append(len(chunk)) or Chunk(chunk) for chunk in draw.region_chunks(region, []))
    write = partial(
        write_chunks, draw.without_pairs(), chunks, os.devnull, format="parquet", threads=1
    )
    yield {"seconds": timed(write)[0], "peak GB": peak_gb(), "edges": sum(sizes)}


def gpu(scale, folder):
    """Leave 10⁹ edges on the GPU, once its kernels are compiled."""
    import cupy

    def draw(model):
        edges = model.sample(int(1e8 * scale), rng=1, device="cuda").m
        cupy.cuda.Device().synchronize()
        return edges

    models = {f"CoLaS-HT, Pareto {alpha}": colas(10**8, 20, alpha) for alpha in (2.5, 1.5)}
    models["HSCM"] = gd.HSCM(alpha=2, nu=20)
    for name, model in models.items():
        seconds, edges = min(timed(partial(draw, model)) for _ in "123")
        yield {"model": name, "seconds": seconds, "edges": edges}


ON_THE_CPU = {
    job.__name__: job
    for job in (discard, parquet, generate, unclustered, cluster, interrupt, trillion)
}
JOBS = ON_THE_CPU | {"gpu": gpu}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; all but gpu by default")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the number of nodes")
    parser.add_argument("--here", choices=JOBS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        with tempfile.TemporaryDirectory() as folder:
            for result in JOBS[options.here](options.scale, Path(folder)):
                print(f"{options.here}: {json.dumps(result)}", flush=True)
        return
    for job in options.jobs or ON_THE_CPU:
        subprocess.run([sys.executable, __file__, f"--here={job}", f"--scale={options.scale}"])
    # Last, because a child's peak memory starts from its parent's.
    print(f"Y: {yardstick():.2f} s")


if __name__ == "__main__":
    main()
