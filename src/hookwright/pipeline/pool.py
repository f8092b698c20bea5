"""Worker processes on this machine.

Each has its own pipe, so a death at any moment reads as an end of file. ProcessPoolExecutor
shares one, and waits forever if a worker is killed halfway through an answer.
"""

from __future__ import annotations

import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import IO

from hookwright.host.processes import ending, private_pipes
from hookwright.pipeline.executors import T, Task, WorkerError, keeps_dying
from hookwright.pipeline.job import Job
from hookwright.pipeline.text import Pipeline

_ATTEMPTS = 3
_SECONDS_TO_CLEAN_UP = 5


class Pool:
    """A thread for each worker feeds it, and replaces it if it dies."""

    def __init__(self, pipeline: Pipeline, workers: int) -> None:
        self.backlog = 2 * workers
        self._job = Job.of(pipeline)
        self._threads = ThreadPoolExecutor(workers)
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, task: Task[T]) -> Callable[[], T]:
        return self._threads.submit(self._run, task).result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            workers = list(self._workers.values())
        for worker in workers:
            worker.hang_up()
        self._threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.reap()

    def _run(self, task: Task[T]) -> T:
        for _ in range(_ATTEMPTS):
            worker = self._own_worker()
            try:
                return worker.run(task)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                with self._lock:
                    del self._workers[threading.get_ident()]
                worker.hang_up()
                code = worker.reap()
        raise keeps_dying(ending(code))

    def _own_worker(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise WorkerError("The run has ended.")
            if threading.get_ident() not in self._workers:
                self._workers[threading.get_ident()] = _Worker(self._job)
            return self._workers[threading.get_ident()]


class _Worker:
    def __init__(self, job: Job) -> None:
        self._job: Job | None = job
        self._busy = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.fspath, sys.path))},
            start_new_session=True,  # Ctrl-C is for the client, which then ends its workers.
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout

    def run(self, task: Task[T]) -> T:
        self._busy = True
        if self._job:
            _send(self._job, self._requests)
            self._job = None
        _send(task, self._requests)
        answer: T | WorkerError = pickle.load(self._answers)
        self._busy = False
        if isinstance(answer, WorkerError):
            raise answer
        return answer

    def hang_up(self) -> None:
        """An idle worker cleans up its plugins and leaves. One that is busy may be stuck."""
        if self._busy:
            self._process.kill()
        with suppress(OSError):
            self._requests.close()

    def reap(self) -> int:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_CLEAN_UP)
        self._process.kill()
        self._answers.close()
        return self._process.wait()


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve() -> None:
    requests, answers = private_pipes()
    job: Job = pickle.load(requests)
    try:
        logging.disable(logging.WARNING)  # The client has given the warnings about loading.
        pipeline = job.start("A worker process")
        logging.disable(logging.NOTSET)
    except WorkerError as refusal:
        while True:
            pickle.load(requests)
            _send(refusal, answers)
    gc.freeze()  # Searching the loaded modules for garbage would slow each batch, and the exit.
    with pipeline.manager, closing(pipeline):
        while True:
            _send(pickle.load(requests)(pipeline), answers)


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # The client has gone.
        _serve()
