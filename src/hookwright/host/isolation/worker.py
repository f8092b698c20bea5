"""The host's end of a worker: its deadline, its restarts and cancellation."""

from __future__ import annotations

import pickle
import threading
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from time import monotonic
from typing import Any

from hookwright.host.candidates import Candidate
from hookwright.host.contract import Contract
from hookwright.host.errors import PLUGIN_FAULTS
from hookwright.host.isolation.channel import ROOT, Channel
from hookwright.host.isolation.process import Process
from hookwright.host.isolation.proxies import Link, Shape
from hookwright.host.problems import GRACE_SECONDS, Breach, overdue

RESTART_WINDOW_SECONDS = 60
BOOT_SECONDS = 60  # Python's own start-up is not counted against the plugin's deadline.
_CLOSED = "was called after the plugin was closed."
_BROKEN_PIPE = (EOFError, OSError, ValueError)


class Worker(Channel):
    """Serves one call at a time. A call that it does not survive fails, and is never replayed."""

    def __init__(self, contract: Contract, timeout: float, max_restarts: int) -> None:
        super().__init__(contract.packages)
        self.on_restart: dict[object, Callable[[], object]] = {}
        self._contract = contract
        self._timeout = timeout
        self._max_restarts = max_restarts
        self._process: Process | None = None
        self._restarts: deque[float] = deque()
        self._last_end = ""
        self._spared = True  # The next start is not the plugin's fault, and is not counted.
        self._deadline: float | None = None
        self._overdue = False
        self._job: _Job | None = None
        self._closed = False
        self._wake = threading.Event()
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        for duty in (self._serve_jobs, self._watch):
            threading.Thread(target=duty, name=f"hookwright{duty.__name__}", daemon=True).start()

    def is_alive(self) -> bool:
        return bool(self._process and self._process.is_alive())

    def describe(self, candidate: Candidate) -> Any:
        root = Link(self, ROOT, -1, Shape("Importer", object, ()))
        return self.call(root, "describe", (candidate,), {})

    def call(self, link: Link, method: str, args: Any, kwargs: Any, awaited: bool = False) -> Any:
        with self.lock:
            if self._deadline is None and not self.is_alive():
                self._start()
            value = self._timed(self._timeout, self.handle_of(link), method, args, kwargs, awaited)
            # What a plugin offers unasked can be asked for again, in the worker after this one.
            is_offer = (
                link.handle == ROOT
                or method == "__getattr__"
                or (link.shape.base is None and not (args or kwargs))
            )
            if self.adopted and is_offer:
                _Offer(self, partial(self.call, link, method, args, kwargs, awaited))
            return value

    async def call_async(self, link: Link, method: str, args: Any, kwargs: Any) -> Any:
        import asyncio

        job = _Job(asyncio.get_running_loop(), partial(self.call, link, method, args, kwargs, True))
        self._jobs.put(job)
        if self._closed:  # Nothing serves the queue any more.
            raise Breach(_CLOSED)
        try:
            value, error = await job.answer
        except asyncio.CancelledError:
            with job.lock:
                job.cancelled = True
                if self._job is job:
                    self._interrupt()
            raise
        if error:
            raise error
        return value

    def complete(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """A callback's coroutine belongs on the loop of the call that led to it."""
        import asyncio

        if self._job is None:
            return super().complete(coroutine)
        future = asyncio.run_coroutine_threadsafe(coroutine, self._job.loop)
        try:
            return future.result(self._timeout)
        finally:
            future.cancel()

    def handle_of(self, link: Link) -> int:
        if link.generation != self.generation and link.handle != ROOT:
            if link.renew is None:
                raise Breach(
                    "used an object that was lost when its worker ended.", "Ask for a new one."
                )
            link.renew()
        return link.handle

    def close(self) -> None:
        with self.lock:
            self._closed = True
            self._wake.set()
            self._end(patience=2)
        self._jobs.put(None)

    def _serve_jobs(self) -> None:
        """A plain queue, as an executor's futures would add a fifth to each call."""
        for job in iter(self._jobs.get, None):
            with self.lock:
                with job.lock:
                    if job.cancelled:
                        continue
                    self._job = job
                answer: tuple[Any, BaseException | None]
                try:
                    answer = job.call(), None
                except BaseException as error:  # It is raised again in the job's task.
                    answer = None, error
                with job.lock:
                    self._job = None
                self._spared = self._spared or (job.cancelled and not self.is_alive())
            with suppress(RuntimeError):  # Its loop may have closed.
                job.loop.call_soon_threadsafe(job.settle, answer)

    def _timed(self, seconds: float, *request: object) -> Any:
        outer = self._deadline  # A callback's own calls share the deadline of the call around it.
        self._deadline = outer or monotonic() + seconds
        try:
            value, error = self.exchange(*request)
        except _BROKEN_PIPE:
            self._end(patience=1)
            if self._overdue:
                raise overdue(seconds) from None
            fix = "The call is not repeated. The next one gets a new worker."
            raise Breach(f"crashed its worker process: {self._last_end}.", fix) from None
        except BaseException:  # Such as Ctrl-C.
            self._abandon_call(can_wait=self.between_messages and outer is None)
            raise
        finally:
            self._deadline = outer
        if self._overdue:  # The answer and the deadline came together.
            self._end(patience=0)
        if error:
            raise error
        return value

    def _interrupt(self) -> None:
        """Give the plugin a moment to unwind, so that it lives to clean up. Then it is killed."""
        if self._process and self._deadline:
            self._deadline = monotonic() + GRACE_SECONDS
            self._process.interrupt()
            self._wake.set()

    def _abandon_call(self, *, can_wait: bool) -> None:
        """Take the answer off the pipe, where the next call would find it, or end the worker."""
        is_in_order = False
        try:
            with suppress(*_BROKEN_PIPE):
                if can_wait:
                    self._interrupt()
                    self.answer()
                    is_in_order = not self._overdue
        finally:
            if not is_in_order:
                self._spared = True
                self._end(patience=0)

    def _start(self) -> None:
        self._end(patience=0)
        if self._closed:
            raise Breach(_CLOSED)
        self._count_restart()
        self._process = Process()
        self.reader, self.writer = self._process.reader, self._process.writer
        self.generation += 1
        self._overdue = False
        pickle.dump(self._contract, self.writer)
        try:
            self._timed(BOOT_SECONDS, ROOT, "__repr__", (), {}, False)
            for start in list(self.on_restart.values()):
                start()
        except PLUGIN_FAULTS as error:
            self._end(patience=0)
            raise Breach(f"could not start its worker: {error}") from error

    def _count_restart(self) -> None:
        now, spared, self._spared = monotonic(), self._spared, False
        while self._restarts and self._restarts[0] < now - RESTART_WINDOW_SECONDS:
            self._restarts.popleft()
        if spared:
            return
        if len(self._restarts) >= self._max_restarts:
            raise Breach(
                f"was not called: its worker ended ({self._last_end}), and has reached the cap of "
                f"{self._max_restarts} restarts in {RESTART_WINDOW_SECONDS} s.",
                "Mend the plugin and reload it, or raise `max_restarts` in the config.",
            )
        self._restarts.append(now)

    def _end(self, patience: float) -> None:
        process, self._process = self._process, None
        if process:
            self._last_end = process.end(patience)
            self.exported.clear()

    def _watch(self) -> None:
        """Never sleeps longer than a deadline lasts, so calls need not wake it."""
        pause = self._timeout
        while not self._closed:
            if self._wake.wait(pause):
                self._wake.clear()
            deadline, process = self._deadline, self._process
            pause = min(self._timeout, deadline - monotonic()) if deadline else self._timeout
            if pause <= 0:
                if process:
                    self._overdue = True
                    process.kill()
                pause = min(self._timeout, 0.05)


class _Job:
    """An async call, which its task may cancel at any moment."""

    def __init__(self, loop: Any, call: Callable[[], Any]) -> None:
        self.loop = loop
        self.call = call
        self.answer = loop.create_future()
        self.lock = threading.Lock()
        self.cancelled = False

    def settle(self, answer: object) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)


class _Offer:
    """Lets the proxies of one answer move to the same objects in a restarted worker."""

    def __init__(self, worker: Worker, ask_again: Callable[[], object]) -> None:
        self._worker = worker
        self._ask_again = ask_again
        self._links = worker.adopted
        for link in self._links:
            link.renew = self._renew

    def _renew(self) -> None:
        self._ask_again()
        fresh = self._worker.adopted
        if [link.shape for link in fresh] != [link.shape for link in self._links]:
            raise Breach("found the plugin changed when its worker restarted.", "Reload it.")
        for old, new in zip(self._links, fresh, strict=True):
            old.handle, old.generation, new.generation = new.handle, new.generation, -1
