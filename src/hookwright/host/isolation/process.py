"""A worker's operating-system process, which cannot outlive its host."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from hookwright.host.processes import ending

_SERVE = """\
import sys
sys.path[:] = sys.argv[1:]
from hookwright.host.isolation.serve import main
main()
"""
# A worker stuck in C code cannot notice that its host has died. So a second, tiny process waits
# for the end of a pipe that only the host holds, and then kills the worker.
_REAP = """\
import os, sys
sys.stdin.buffer.read()
try:
    getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
except OSError:
    pass
"""


class Process:
    def __init__(self) -> None:
        self.owner = os.getpid()
        # Sessions of their own keep a terminal's Ctrl-C from them, so that cleanups can run.
        self._worker = Popen(
            [sys.executable, "-P", "-c", _SERVE, *map(str, sys.path)],
            stdin=PIPE,
            stdout=PIPE,
            start_new_session=True,
        )
        self._reaper = Popen(
            [sys.executable, "-I", "-S", "-c", _REAP, str(self._worker.pid)],
            stdin=PIPE,
            stdout=DEVNULL,
            start_new_session=True,
        )
        assert self._worker.stdin and self._worker.stdout
        self.writer, self.reader = self._worker.stdin, self._worker.stdout

    def is_alive(self) -> bool:
        return self.owner == os.getpid() and self._worker.poll() is None

    def interrupt(self) -> None:
        """Ask it to give up the call under way. On Windows, which cannot ask, this kills it."""
        self._worker.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)

    def kill(self) -> None:
        """Safe from any thread. The one that waits for an answer then meets the end of the pipe."""
        self._worker.kill()

    def end(self, patience: float) -> str:
        """Give it time to exit, kill what is left, and say how it ended."""
        if self.owner != os.getpid():  # After a fork, it still serves the parent.
            return ""
        with suppress(OSError):
            self.writer.close()
        with suppress(TimeoutExpired):
            self._worker.wait(patience)
        self._worker.kill()
        with suppress(OSError, AttributeError):  # Its own children too, where there are groups.
            os.killpg(self._worker.pid, signal.SIGKILL)
        self._reaper.kill()
        self._reaper.communicate()
        code = self._worker.wait()
        self.reader.close()
        return ending(code)
