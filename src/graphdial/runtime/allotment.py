"""The memory and the cores that a container or a batch system allots to this process.

A control group's limit binds all the groups below it, so each ancestor is read too.
"""

import functools
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

_PROCESS = Path("/proc/self")


@functools.cache
def allotted_cores() -> float:
    """Return how many cores can be kept busy, or infinity. A part of one counts as one."""
    quotas = [
        _numbers(group / "cpu.max")
        or _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        for group in _groups("cpu")
    ]
    limits = [math.ceil(quota[0] / quota[1]) for quota in quotas if len(quota) == 2]
    return min([*limits, _slurm("CPUS_PER_TASK"), _slurm("CPUS_ON_NODE")])


@functools.cache
def allotted_bytes() -> float:
    """Return the memory past which the process is killed, or infinity."""
    files = "memory.max", "memory.limit_in_bytes"
    limits = [one for group in _groups("memory") for at in files for one in _numbers(group / at)]
    megabytes = min(_slurm("MEM_PER_NODE"), _slurm("MEM_PER_CPU") * _slurm("CPUS_ON_NODE"))
    return min([*limits, megabytes * 2**20])


def _slurm(name: str) -> float:
    # Slurm writes 0 for all of a node's memory.
    text = os.environ.get(f"SLURM_{name}", "")
    return (int(text) if text.isdecimal() else 0) or math.inf


def _groups(controller: str) -> Iterator[Path]:
    """Yield the folders of the process's group and its ancestors, under cgroup v1 and v2."""
    # Version 2 has one tree, which is listed with no controller.
    own = {
        name: Path(path)
        for _, names, path in (line.split(":", 2) for line in _lines(_PROCESS / "cgroup"))
        for name in names.split(",")
    }
    for line in _lines(_PROCESS / "mountinfo"):
        mount, system = (part.split(" ") for part in line.split(" - ", 1))
        has_controller = system[0] == "cgroup" and controller in system[2].split(",")
        if has_controller or system[0] == "cgroup2":
            # A container may mount only its own branch of the tree.
            branch, top = (Path(_unescaped(field)) for field in mount[3:5])
            path = own.get(controller if has_controller else "", branch)
            below = path.relative_to(branch) if path.is_relative_to(branch) else Path()
            yield from (top / group for group in (below, *below.parents))


def _unescaped(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), field)


def _numbers(path: Path) -> list[int]:
    """Return a file's positive numbers. No limit is written as ``max`` or as -1."""
    return [int(word) for line in _lines(path) for word in line.split() if word.isdecimal()]


def _lines(path: Path) -> list[str]:
    try:
        return [os.fsdecode(line) for line in path.read_bytes().splitlines()]
    except OSError:
        return []
