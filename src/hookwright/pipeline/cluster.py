"""Workers of a Dask cluster. The scheduler gives a dead worker's batches to the others."""

from __future__ import annotations

import asyncio
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from hookwright.host.errors import InputError
from hookwright.pipeline.executors import T, Task, WorkerError, keeps_dying
from hookwright.pipeline.shipping import Parcel
from hookwright.pipeline.text import Pipeline

try:
    import distributed
except ImportError:
    raise InputError("A scheduler needs Dask: pip install 'hookwright[dask]'") from None

SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 60.0
_POLL_SECONDS = 1


class Cluster:
    def __init__(self, pipeline: Pipeline, address: str) -> None:
        parcel = Parcel.pack(pipeline)
        self._run = uuid4().hex
        self._address = address
        self._counted = 0.0
        self._pending: set[Any] = set()
        try:
            self._client = distributed.Client(
                address, timeout=SECONDS_TO_CONNECT, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            with self._explained():
                self._count_workers()
                self._admit_workers(parcel)
                # A task, unlike scattered data, is made again if its holders die.
                self._parcel = self._client.submit(_same, parcel, pure=False)
        except BaseException:
            self.close()
            raise

    def submit(self, task: Task[T]) -> Callable[[], T]:
        with self._explained():
            future = self._client.submit(_check, self._run, self._parcel, _Opaque(task), pure=False)
        self._pending.add(future)
        return lambda: self._wait(future)

    def close(self) -> None:
        with suppress(Exception), closing(self._client):  # A cluster that is gone holds nothing.
            self._client.cancel(list(self._pending))
            self._client.run(_in_thread, _release, self._run, on_error="ignore")

    def _admit_workers(self, parcel: Parcel) -> None:
        """Refuse a wrong worker before any work. Those that join later are checked as they do."""
        answers = self._client.run(
            _in_thread, _check, self._run, parcel, _Opaque(_nothing), on_error="return"
        )
        for worker, answer in answers.items():
            if isinstance(answer, WorkerError):
                raise answer
            # An OSError is of a worker that has just died, which the scheduler deals with.
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                raise WorkerError(
                    f"The Dask worker at {worker} is refused: {answer}\n"
                    "  Install the same version of hookwright on it."
                )

    def _wait(self, future: Any) -> Any:
        with self._explained():
            while True:
                if time.monotonic() - self._counted > _POLL_SECONDS:
                    self._count_workers()
                with suppress(TimeoutError):
                    result = future.result(_POLL_SECONDS).value
                    self._pending.remove(future)
                    return result

    def _count_workers(self) -> None:
        """Keep the backlog in step with the cluster, and wait a while for an empty one."""
        deadline = time.monotonic() + SECONDS_WITHOUT_WORKERS
        while not (workers := len(self._client.nthreads())):
            if time.monotonic() > deadline:
                raise WorkerError(
                    f"The scheduler at {self._address} has had no workers for "
                    f"{SECONDS_WITHOUT_WORKERS:g} seconds. Start some with `dask worker`."
                )
            time.sleep(0.1)
        self.backlog, self._counted = 3 * workers, time.monotonic()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except WorkerError:
            raise
        except distributed.KilledWorker as error:
            raise keeps_dying(f"the last was {error.last_worker.address}") from None
        except (Exception, asyncio.CancelledError) as error:
            cause = f"{type(error).__name__}: {error}"
            raise WorkerError(f"The cluster at {self._address} failed: {cause}") from error


class _Opaque:
    """Keeps Dask from looking into users' texts, and from quoting them in its logs."""

    def __init__(self, value: Any) -> None:
        self.value = value


class _Lodger(ExitStack):
    """A run's pipeline on a worker. Its threads take turns: plugins need not be thread-safe."""

    def __init__(self) -> None:
        super().__init__()
        self.turn = threading.Lock()
        self.pipeline: Pipeline | None = None

    def build(self, parcel: Parcel) -> Pipeline:
        root = Path(self.enter_context(TemporaryDirectory(prefix="hookwright-")))
        pipeline = parcel.unpack(root).start(
            f"The Dask worker {os.getpid()} on {socket.gethostname()}"
        )
        self.enter_context(pipeline.manager)
        return self.enter_context(closing(pipeline))


_lodgers: dict[str, _Lodger] = {}


def _check(run: str, parcel: Parcel, task: _Opaque) -> _Opaque:
    lodger = _lodgers.setdefault(run, _Lodger())
    with lodger.turn:
        lodger.pipeline = lodger.pipeline or lodger.build(parcel)
        return _Opaque(task.value(lodger.pipeline))


def _release(run: str) -> None:
    if lodger := _lodgers.pop(run, None):
        with lodger.turn:
            lodger.close()


async def _in_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    """`Client.run` uses the worker's event loop, which must stay free for its heartbeat."""
    return await asyncio.to_thread(function, *arguments)


def _nothing(pipeline: Pipeline) -> None:
    pass


def _same(parcel: Parcel) -> Parcel:
    return parcel
