"""Limits on memory and cores, read from made-up copies of what each system provides."""

import os

import pytest

from graphdial.runtime import allotment
from graphdial.runtime.memory import memory_limit, require_memory
from graphdial.runtime.threads import thread_count

MB = 2**20
V2 = "30 25 0:26 / {top} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"
V1 = (
    "31 25 0:27 {branch} {{top}}/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
    "32 25 0:28 {branch} {{top}}/memory rw master:9 - cgroup cgroup rw,memory\n"
    "33 25 0:29 / {{top}}/other rw - tmpfs  rw"
)
SYSTEMS = {
    "docker on v2": ("0::/", V2, {"cpu.max": "150000 100000", "memory.max": 100 * MB}, {}, 2),
    "docker on v1": (
        "4:memory:/docker/a1\n3:cpu,cpuacct:/docker/a1",
        V1.format(branch="/docker/a1"),
        {
            "cpu/cpu.cfs_quota_us": 50000,
            "cpu/cpu.cfs_period_us": 100000,
            "memory/memory.limit_in_bytes": 100 * MB,
        },
        {},
        1,
    ),
    "an ancestor on v2": (
        "0::/slurm/job:7/step/task",
        V2,
        {
            "slurm/cpu.max": "300000 100000",
            "slurm/job:7/memory.max": 100 * MB,
            "slurm/job:7/step/task/memory.max": "max",
            "slurm/job:7/step/task/cpu.max": "max 100000",
            "slurm/job:8/memory.max": MB,
        },
        {},
        3,
    ),
    "an ancestor on v1, with no quota": (
        "4:memory:/slurm/job/step\n3:cpu,cpuacct:/\n0::/",
        V1.format(branch="/") + "\n" + V2,
        {
            "cpu/cpu.cfs_quota_us": -1,
            "cpu/cpu.cfs_period_us": 100000,
            "memory/slurm/job/memory.limit_in_bytes": 100 * MB,
            "memory/slurm/job/step/memory.limit_in_bytes": 2**63 - 4096,
        },
        {},
        64,
    ),
    "slurm by the core": (None, None, {}, {"CPUS_ON_NODE": 4, "MEM_PER_CPU": 25}, 4),
    "slurm by the node": (
        *(None, None, {}),
        {"CPUS_ON_NODE": 8, "CPUS_PER_TASK": 2, "MEM_PER_NODE": 100, "MEM_PER_CPU": 0},
        2,
    ),
}


@pytest.mark.parametrize(
    ("own", "mounts", "files", "slurm", "cores"), SYSTEMS.values(), ids=SYSTEMS
)
def test_limits_are_honoured(tmp_path, monkeypatch, request, own, mounts, files, slurm, cores):
    top = tmp_path / "control groups"
    if own:
        (tmp_path / "cgroup").write_text(own + "\n")
        (tmp_path / "mountinfo").write_text(mounts.format(top=str(top).replace(" ", r"\040")))
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f"{text}\n")
    monkeypatch.setattr(allotment, "_PROCESS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    for name in "CPUS_ON_NODE", "CPUS_PER_TASK", "MEM_PER_NODE", "MEM_PER_CPU":
        monkeypatch.setenv(f"SLURM_{name}", str(slurm.get(name, "")))
    for cached in allotment.allotted_bytes, allotment.allotted_cores:
        cached.cache_clear()
        request.addfinalizer(cached.cache_clear)

    assert (thread_count(None), thread_count(7), memory_limit()) == (cores, 7, 100 * MB)
    with pytest.raises(ValueError, match=r"there is 0\.1 GB"):
        require_memory(200 * MB, "the job")
