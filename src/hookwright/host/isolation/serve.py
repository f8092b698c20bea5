"""The worker's end: import what the host asks for, and answer its calls until it hangs up."""

from __future__ import annotations

import faulthandler
import pickle
import signal
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from hookwright.host.importing import Importer
from hookwright.host.isolation.channel import ROOT, Channel
from hookwright.host.processes import private_pipes


class _ToHost(Channel):
    _loop: Any = None
    _in_plugin = False  # Anywhere else, an interruption could tear a message.

    def interrupt(self, number: int, frame: object) -> None:
        if self._in_plugin:
            self._in_plugin = False
            raise KeyboardInterrupt

    def run(self, target: Any, method: str, args: Any, kwargs: Any, awaited: bool) -> Any:
        try:
            self._in_plugin = True
            return super().run(target, method, args, kwargs, awaited)
        finally:
            self._in_plugin = False

    def exchange(self, *request: object) -> tuple[Any, BaseException | None]:
        before, self._in_plugin = self._in_plugin, False
        answer = super().exchange(*request)
        self._in_plugin = before and threading.current_thread() is threading.main_thread()
        return answer

    def complete(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """One loop serves all calls, so a plugin's connections last as they would in the host."""
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        if self._loop.is_running():
            return super().complete(coroutine)
        task = self._loop.create_task(coroutine)
        try:
            return self._loop.run_until_complete(task)
        except (KeyboardInterrupt, SystemExit):
            if task.cancel():
                with suppress(asyncio.CancelledError, Exception):
                    self._loop.run_until_complete(task)
            raise


def main() -> None:
    reader, writer = private_pipes()
    del sys.argv[1:]
    faulthandler.enable()
    with suppress(EOFError, BrokenPipeError):
        contract = pickle.load(reader)
        channel = _ToHost(contract.packages)
        signal.signal(signal.SIGINT, channel.interrupt)
        channel.reader, channel.writer = reader, writer
        channel.exported[ROOT] = Importer(contract)
        while True:
            with channel.lock:  # Between calls, a plugin's own threads cannot call the host.
                _, data = channel.read()
            channel.serve(data)
