"""Every stated limit gives one plain refusal, in a process with little memory and time."""

import gzip
import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from graphdial.cli import main

for line in json.load(sys.stdin):
    sys.argv[1:] = line.split()
    try:
        main()
    except SystemExit as stop:
        print(json.dumps(stop.code), flush=True)
"""
TOO_MANY_NODES, NO_ROOM = "to 1,099,511,627,776", "GB of memory, and there is"
REFUSALS = {
    "generate --nodes 2e12 --mean-degree 4 -o out.txt": TOO_MANY_NODES,
    "sample girg mean-degree=4 exponent=3 --nodes 2e12 -o out.txt": TOO_MANY_NODES,
    "generate --nodes 1e11 --mean-degree 10 -o out.txt": NO_ROOM,
    "generate --nodes 5e7 --mean-degree 2.1 --connected -o out.txt": NO_ROOM,
    "sample girg mean-degree=4 exponent=3 --nodes 1e11 -o out.txt": NO_ROOM,
    "sample hscm alpha=2 nu=10 --nodes 1e11 -o out.parquet": NO_ROOM,
    "sample gnp p=0.5 --nodes 1e6 -o out.npy": NO_ROOM,
    "sample geometric mean-degree=4 dimension=9 --nodes 100 -o out.txt": "from 1 to 8, not 9",
    "sample girg mean-degree=4 exponent=3 dimension=1000000 --nodes 9 -o out.txt": "from 1 to 8",
    "sample colas rho=4 dimension=9 --nodes 100 -o out.txt": "from 1 to 8, not 9",
    "sample large.json --nodes 10 -o out.txt": "256,000,000 bytes",
    "sample large.json.gz --nodes 10 -o out.txt": "256,000,000 bytes",
    "measure large.txt": NO_ROOM,
    "measure one-line.txt": "268,435,456 characters",
    "measure boastful.mtx": NO_ROOM,
    "measure boastful.txt": NO_ROOM,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    # Files with holes take no room on the disk.
    for name, lines, size in (
        ("large.json", 0, 10**9),
        ("large.txt", 10**6, 10**10),
        ("one-line.txt", 0, 10**9),
    ):
        (folder / name).write_text("0 1\n" * lines)
        os.truncate(folder / name, size)
    (folder / "large.json.gz").write_bytes(gzip.compress(b" " * 10**7) * 1000)
    (folder / "boastful.mtx").write_text(
        f"%%MatrixMarket matrix coordinate pattern symmetric\n{10**11} {10**11} 1\n2 1\n"
    )
    (folder / "boastful.txt").write_text(f"# graphdial edge list\n# nodes: {10**11}\n0 1\n")
    return folder


@pytest.fixture(scope="module")
def outcomes(folder):
    """What each command exits with. They share a process, whose start is most of the cost."""
    done = subprocess.run(
        [sys.executable, "-c", CAPPED],
        input=json.dumps(list(REFUSALS)),
        cwd=folder,
        # Each thread reserves address space, so many cores would use up the cap.
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(zip(REFUSALS, map(json.loads, done.stdout.splitlines()), strict=True))


def test_each_limit_is_refused_with_its_cause_and_nothing_is_written(outcomes, folder):
    assert not {line: said for line, said in outcomes.items() if REFUSALS[line] not in str(said)}
    assert not list(folder.glob("*out*"))
