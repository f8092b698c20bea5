"""The `command` agent adapter."""

import asyncio
import os
import shlex
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from hookwright import AdapterProtocol, ConfigError, PluginError, Trace, hookimpl

MAX_OUTPUT = 16 * 2**20  # bytes
_USAGE = "Write command:PROGRAM ARGUMENTS."


class CommandAgent:
    """Runs a program as the agent: the input goes to its stdin, and its stdout is the answer."""

    name = "command"

    @hookimpl
    def agent_adapters(self) -> list[AdapterProtocol]:
        return [self]

    def using(self, command: str, folder: Path) -> AdapterProtocol:
        try:
            program, *arguments = shlex.split(command)
        except ValueError:
            raise ConfigError(f"The command is empty, or has an open quote. {_USAGE}") from None
        found = shutil.which(folder / Path(program).expanduser() if "/" in program else program)
        if not found:
            raise ConfigError(f"The agent's program `{program}` is missing, or not executable.")
        return _Command([found, *arguments], folder)

    async def invoke(self, input_text: str, **kwargs: Any) -> Trace:
        raise ConfigError(f"The `command` agent needs a command. {_USAGE}")


class _Capture(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.streams = {1: bytearray(), 2: bytearray()}
        self.too_much = False
        self.exited = asyncio.Event()
        self.done = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        self.streams[fd] += data
        if len(self.streams[fd]) > MAX_OUTPUT:
            self.too_much = True
            self.done.set()

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.done.set()


class _Command:
    def __init__(self, words: list[str], folder: Path) -> None:
        self.words, self.folder = words, folder
        self.name = Path(words[0]).name  # The arguments may hold a key.

    async def invoke(self, input_text: str, **kwargs: Any) -> Trace:
        status, capture = await self._run(input_text.encode(errors="replace"))
        if capture.too_much:
            raise PluginError(f"The agent wrote more than {MAX_OUTPUT // 2**20} MiB.")
        output, errors = (capture.streams[fd].decode(errors="replace") for fd in (1, 2))
        if status:
            ending = f"exited with code {status}" if status > 0 else f"died of signal {-status}"
            # All of stderr: cutting it could halve a secret, which redaction would then miss.
            raise PluginError(f"The agent {ending}.\n{errors}".strip())
        output = output.removesuffix("\n").removesuffix("\r")
        return Trace(agent_name=self.name, input_text=input_text, output_text=output)

    async def _run(self, data: bytes) -> tuple[int | None, _Capture]:
        transport, capture = await asyncio.get_running_loop().subprocess_exec(
            _Capture, *self.words, cwd=self.folder, start_new_session=True
        )
        try:
            stdin: Any = transport.get_pipe_transport(0)
            stdin.write(data)
            stdin.close()
            await capture.done.wait()
        finally:
            if transport.get_returncode() is None or not capture.done.is_set():
                _kill(transport)
            await capture.exited.wait()
            transport.close()
        return transport.get_returncode(), capture


def _kill(process: asyncio.SubprocessTransport) -> None:
    """End the program, and whatever it started."""
    with suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.get_pid(), signal.SIGKILL)
