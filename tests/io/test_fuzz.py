"""Damaged files give a simple graph or a message, in a process with little memory and time."""

import os
import subprocess
import sys
import traceback
import warnings
from pathlib import Path

import numpy as np
import pytest

import graphdial as gd
from graphdial.io.contacts import read_contact_matrix
from graphdial.io.node_table import read_node_table

PIECES = [b"", b"9" * 30, b"\xff", "²".encode(), *(bytes([each]) for each in b'\n\t ,"0[]{}*:<=')]
PIECES += [b"-1", b"1e999", b"NA", b"null", b"3000000000"]
OPTIONS = [
    {},
    {},
    {},
    {"directed": True},
    {"bipartite": True},
    {"weight": "count"},
    {"zeros": False},
]


def damaged(data, rng):
    """Cut the bytes short, or replace a few of them with something awkward."""
    for _ in range(rng.integers(1, 4)):
        start = rng.integers(len(data) + 1)
        end = len(data) if rng.random() < 0.1 else start + rng.integers(4)
        piece = rng.bytes(end - start) if rng.random() < 0.1 else PIECES[rng.integers(len(PIECES))]
        data = data[:start] + piece + data[end:]
    return data


def samples(folder):
    """Yield a name, some bytes and the function that reads them."""
    from carrying import CARRIED, carrying
    from test_carried import WRITTEN, path_for
    from test_formats import LABELLED, PATH_AND_ISOLATED
    from test_misread import PAWS

    for texts in PATH_AND_ISOLATED, LABELLED, PAWS:
        yield from ((name, text.encode(), gd.read) for name, text in texts.items())
    paths = [path_for(folder, format) for format in WRITTEN if format != "parts"]
    for path in [*paths, f"{folder}/a.txt.gz", f"{folder}/a.csv.zst"]:
        gd.write(carrying(CARRIED), path)
        yield Path(path).name, Path(path).read_bytes(), gd.read
    yield "nodes.csv", b"id,age,town\nAda,31,Oslo\nBo,,Rome\nCy,8.5,NA\n", read_node_table
    yield "contacts.csv", b"age,a,b\na,1.5,2\nb,3,4\n", read_contact_matrix
    yield "degrees.csv", b"node,degree\n0,3\n1,1\n2,2.5\n", gd.read_degrees


def fuzz(folder, seed, rounds):
    """Print each input that gives neither, and then how many gave each."""
    rng, graphs, messages = np.random.default_rng(seed), 0, 0
    for name, data, read in [*samples(folder)] * rounds:
        (path := Path(folder, name)).write_bytes(data := damaged(data, rng))
        options = OPTIONS[rng.integers(len(OPTIONS))] if read is gd.read else {}
        try:
            try:
                graph = read(path, **options)
            except ValueError as error:
                if not str(error).startswith(str(path)):
                    raise
                messages += 1
            else:
                assert (
                    read is not gd.read
                    or not gd.Graph(graph.n, graph.pairs, graph.directed).dropped
                )
                graphs += 1
        except Exception:
            print(name, options, data[:300], traceback.format_exc(-2), file=sys.stderr)
    print(graphs, messages)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_damaged_files_give_a_graph_or_a_message(tmp_path):
    # Each thread reserves address space, so many cores would use up the cap.
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    words = [sys.executable, __file__, tmp_path, "1", "20"]
    done = subprocess.run(words, env=os.environ | one_thread, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert min(map(int, done.stdout.split())) > 100


if __name__ == "__main__":
    import resource

    sys.path.append(str(Path(__file__).parents[1]))
    resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    warnings.simplefilter("ignore")
    fuzz(sys.argv[1], *map(int, sys.argv[2:]))
