"""Where batches of texts are checked, and the ordered stream of verdicts that comes back."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from hookwright.host.errors import InputError, PluginError
from hookwright.pipeline.reports import TextReport
from hookwright.pipeline.text import Pipeline

T = TypeVar("T")

# A batch is large enough to hide the cost of sending it, and small enough to hold several.
_BATCH_ITEMS = 1000
_BATCH_SIZE = 256 * 2**10


class WorkerError(PluginError):
    """A worker cannot do its share, so the run stops."""


def keeps_dying(cause: str) -> WorkerError:
    return WorkerError(
        f"Workers keep dying on the same texts ({cause}).\n  If a plugin crashes them, list it "
        "under `isolate` in the config: it is then named, and costs only the texts it crashes on."
    )


class Executor(Protocol):
    """This process, a pool of processes or a Dask cluster. It replaces workers that die."""

    backlog: int  # How many batches may wait while the oldest is collected.

    def submit(self, values: list[Any]) -> Callable[[], list[TextReport]]:
        """Start on a batch, and return the call that waits for its verdicts."""

    def close(self) -> None: ...


class InProcess:
    backlog = 0

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def submit(self, values: list[Any]) -> Callable[[], list[TextReport]]:
        return lambda: self._pipeline.check_all(values)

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


def in_order(
    executor: Executor, work: Iterable[tuple[T, Any, int]]
) -> Iterator[tuple[T, TextReport]]:
    """Pair each key of `(key, value, size)` with its value's verdict, reading little ahead.

    A value that is a TextReport, as for a malformed record, is its own verdict.
    """
    pending: deque[tuple[list[tuple[T, Any]], Callable[[], list[TextReport]]]] = deque()

    def collect() -> Iterator[tuple[T, TextReport]]:
        batch, wait = pending.popleft()
        verdicts = iter(wait())
        for key, value in batch:
            yield key, value if type(value) is TextReport else next(verdicts)

    for batch in _batches(work):
        values = [value for _, value in batch if type(value) is not TextReport]
        pending.append((batch, executor.submit(values)))
        while len(pending) > executor.backlog:
            yield from collect()
    while pending:
        yield from collect()


def _batches(work: Iterable[tuple[T, Any, int]]) -> Iterator[list[tuple[T, Any]]]:
    """Batches start small and grow, so that a short run of slow checks is shared out too."""
    batch: list[tuple[T, Any]] = []
    filled = done = 0
    for key, value, size in work:
        batch.append((key, value))
        filled += size
        if filled >= _BATCH_SIZE or len(batch) >= _BATCH_ITEMS or len(batch) * 8 > done:
            yield batch
            done += len(batch)
            batch, filled = [], 0
    if batch:
        yield batch
