"""An executor for blocking code that may never return."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from threading import Thread
from typing import Any

Job = tuple[Future[Any], Callable[[], Any]]


class AbandonableThreads(ThreadPoolExecutor):
    """Starts every job at once, on a daemon thread that neither shutdown nor exit waits for.

    A thread cannot be stopped, so a job that times out is left to itself. In the standard pool
    it would hold up the jobs behind it, and the end of the process. asyncio accepts only this
    base class as a loop's default executor.
    """

    def __init__(self) -> None:
        self._inboxes: list[SimpleQueue[Job | None]] = []
        self._idle: list[SimpleQueue[Job | None]] = []

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._idle:  # Only the loop's thread takes from this list.
            inbox = self._idle.pop()
        else:
            self._inboxes.append(inbox := SimpleQueue())
            Thread(target=self._serve, args=[inbox], daemon=True, name="hookwright-suite").start()
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        inbox.put((future, lambda: fn(*args, **kwargs)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for inbox in self._inboxes:
            inbox.put(None)

    def _serve(self, inbox: SimpleQueue[Job | None]) -> None:
        while job := inbox.get():
            future, function = job
            settle: Callable[[Any], None] = future.set_result
            try:
                outcome = function()
            except BaseException as error:
                settle, outcome = future.set_exception, error
            self._idle.append(inbox)
            settle(outcome)
