"""What the kinds of child process share: isolated plugins, bulk workers and checks."""

import os
import signal
import sys
from io import BufferedReader, BufferedWriter


def private_pipes() -> tuple[BufferedReader, BufferedWriter]:
    """Take stdin and stdout for messages. Plugins then read nothing, and print to stderr."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if hasattr(os, "register_at_fork"):  # A forked child must not hide this process's death.
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, writer.fileno()))
    return reader, writer


def ending(code: int) -> str:
    """How a process with this return code ended."""
    if code >= 0:
        return f"exit code {code}"
    return f"signal {next((each.name for each in signal.Signals if each == -code), -code)}"
