"""Reach a cluster, and hand it tasks."""

import atexit
import gc
import logging
import signal
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeVar

from distributed import Client, Future, Status, as_completed, get_worker

from graphdial.runtime.progress import tracked
from graphdial.runtime.threads import thread_count

Item = TypeVar("Item")

TASK_OPTIONS: dict[str, Any] = {"pure": False, "retries": 2}


@contextmanager
def connected(scheduler: Client | str, workers: int | None) -> Iterator[Client]:
    """Give a client for a scheduler's address or for ``"local"``. The caller's own stays open."""
    if isinstance(scheduler, Client):
        yield scheduler
        return
    local = {
        "n_workers": thread_count(workers),
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
        "silence_logs": logging.CRITICAL,
    }
    options = local if scheduler == "local" else {"address": scheduler}
    with Client(set_as_default=False, **options) as client:
        if scheduler == "local":
            client.run(_prepare_local_worker)
        yield client


@contextmanager
def releasing(*tasks: "Future[Any]") -> Iterator[None]:
    """Forget some tasks at the end of a block, which cancels those that have not finished."""
    try:
        yield
    finally:
        for task in tasks:
            task.release()


def wait_for(client: Client, stage: str, tasks: Sequence["Future[Any]"]) -> None:
    """Report the tasks as they end, and raise the error of the first that fails."""
    for task in tracked(stage, as_completed(tasks, loop=client.loop), len(tasks)):
        if task.status == "error":
            task.result()


def while_wanted(chunks: Iterable[Item]) -> Iterator[Item]:
    """Stop a task that its client has given up, which Dask would let run to its end."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    for chunk in chunks:
        if task.state == "cancelled" or worker.status == Status.closing:
            raise CancelledError
        yield chunk


def _prepare_local_worker() -> None:
    # A terminal sends Ctrl-C to the workers too, and the client is the one to answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Collecting garbage on the way out would keep the client waiting for a second.
    atexit.register(gc.freeze)
