"""Where batches of texts are checked, and how their results come back in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from hookwright.host.errors import InputError, PluginError
from hookwright.pipeline.text import Pipeline

T = TypeVar("T")
Task = Callable[[Pipeline], T]  # It and its result must pickle.

# A batch is large enough to hide the cost of sending it, and small enough to hold several.
_BATCH_ITEMS = 2000
_BATCH_SIZE = 512 * 2**10


class WorkerError(PluginError):
    """A worker cannot do its share, so the run stops."""


def keeps_dying(cause: str) -> WorkerError:
    return WorkerError(
        f"Workers keep dying on the same texts ({cause}).\n  If a plugin crashes them, list it "
        "under `isolate` in the config: it is then named, and costs only the texts it crashes on."
    )


class Executor(Protocol):
    """This process, a pool of processes or a Dask cluster. It replaces workers that die."""

    backlog: int  # How many tasks may wait while the oldest is collected.

    def submit(self, task: Task[T]) -> Callable[[], T]:
        """Start a task, and return the call that waits for its result."""

    def close(self) -> None: ...


class InProcess:
    backlog = 0

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def submit(self, task: Task[T]) -> Callable[[], T]:
        return lambda: task(self._pipeline)

    def close(self) -> None:
        pass


def start_executor(pipeline: Pipeline, workers: int, scheduler: str | None) -> Executor:
    if workers < 1:
        raise InputError("`workers` must be 1 or more.")
    if scheduler is not None:
        if workers > 1:
            raise InputError("Give `workers` or `scheduler`, not both: a cluster has its own.")
        from hookwright.pipeline.cluster import Cluster

        return Cluster(pipeline, scheduler)
    if workers > 1:
        from hookwright.pipeline.pool import Pool

        return Pool(pipeline, workers)
    return InProcess(pipeline)


def in_order(executor: Executor, tasks: Iterable[Task[T]]) -> Iterator[T]:
    """The tasks' results. No more tasks are drawn than the executor's backlog allows."""
    pending: deque[Callable[[], T]] = deque()
    for task in tasks:
        pending.append(executor.submit(task))
        while len(pending) > executor.backlog:
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()


def batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Batches start small and grow, so that a short run of slow checks is shared out too."""
    batch: list[T] = []
    size, limit = 0, 1.0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= _BATCH_SIZE or len(batch) >= limit:
            yield batch
            batch, size, limit = [], 0, min(limit * 1.2, _BATCH_ITEMS)
    if batch:
        yield batch
