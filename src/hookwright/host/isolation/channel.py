"""Calls over a pair of pipes. Either side may call, and may call back while it is being called."""

from __future__ import annotations

import inspect
import struct
import threading
import traceback
from collections.abc import Collection, Coroutine
from itertools import count
from typing import IO, Any

from hookwright.host.isolation.proxies import Link, Shape, stand_in
from hookwright.host.isolation.wire import Reader, Writer
from hookwright.host.problems import Breach, raised_at

ROOT = 0  # The handle of the object that a new worker offers.
_HEADER = struct.Struct("!cQ")
_CALL, _VALUE, _ERROR = b"c", b"v", b"e"
_ACCESSORS: dict[str, Any] = {"__getattr__": getattr, "__setattr__": setattr}


class Channel:
    reader: Any
    writer: IO[bytes]
    between_messages = False  # An interruption now leaves the pipes in order.

    def __init__(self, packages: Collection[str]) -> None:
        self.packages = packages
        self.data_types: set[type] = set()  # Those found so far to cross by value.
        self.lock = threading.RLock()
        self.generation = 0  # Counts the processes at the other end.
        self.exported: dict[int, Any] = {}
        self.adopted: list[Link] = []  # The proxies in the last message.
        self._released: list[tuple[int, int]] = []
        self._handles = count(ROOT + 1)

    def call(self, link: Link, method: str, args: Any, kwargs: Any, awaited: bool = False) -> Any:
        with self.lock:
            value, error = self.exchange(link.handle, method, args, kwargs, awaited)
        if error:
            raise error
        return value

    async def call_async(self, link: Link, method: str, args: Any, kwargs: Any) -> Any:
        return self.call(link, method, args, kwargs, True)

    def complete(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """Run a coroutine for the other side, even if this thread is inside an event loop."""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, coroutine).result()

    def exchange(self, *request: object) -> tuple[Any, BaseException | None]:
        """Send a call and serve callbacks until it is answered. Raises only if a pipe breaks."""
        try:
            message = self._encode(request)
        except Breach as error:
            return None, error
        self._write(_CALL, message)
        return self.answer()

    def answer(self) -> tuple[Any, BaseException | None]:
        while True:
            kind, data = self.read()
            if kind == _CALL:
                self.serve(data)
                continue
            try:
                body = self._decode(data)
            except Breach as error:
                return None, error
            return (body, None) if kind == _VALUE else (None, _with_origin(*body))

    def serve(self, data: bytes) -> None:
        try:
            handle, method, args, kwargs, awaited = self._decode(data)
            target = self.exported[handle]
            kind, message = _VALUE, self._encode(self.run(target, method, args, kwargs, awaited))
        except BaseException as error:  # It is raised again on the other side.
            origin = raised_at(error), "".join(traceback.format_exception(error))
            try:
                kind, message = _ERROR, self._encode((error, *origin))
            except Breach as breach:
                kind, message = _ERROR, self._encode((breach, *origin))
        with self.lock:
            self._write(kind, message)

    def run(self, target: Any, method: str, args: Any, kwargs: Any, awaited: bool) -> Any:
        if method in _ACCESSORS:
            return _ACCESSORS[method](target, *args)
        value = (target if method == "__call__" else getattr(target, method))(*args, **kwargs)
        return self.complete(_awaiting(value)) if awaited and inspect.isawaitable(value) else value

    def read(self) -> tuple[bytes, bytes]:
        self.between_messages = True
        self.reader.peek(1)
        self.between_messages = False
        header = self.reader.read(_HEADER.size)
        if len(header) == _HEADER.size:
            kind, size = _HEADER.unpack(header)
            if len(data := self.reader.read(size)) == size:
                return kind, data
        raise EOFError

    def export(self, value: object) -> int:
        handle = next(self._handles)
        self.exported[handle] = value
        return handle

    def adopt(self, handle: int, shape: Shape, name: str | None) -> Any:
        self.adopted.append(Link(self, handle, self.generation, shape))
        return stand_in(self.adopted[-1], name)

    def handle_of(self, link: Link) -> int:
        return link.handle

    def release(self, handle: int, generation: int) -> None:
        """A proxy is gone. The next message lets the other side drop the object."""
        self._released.append((handle, generation))

    def _write(self, kind: bytes, message: bytes) -> None:
        self.writer.write(_HEADER.pack(kind, len(message)) + message)
        self.writer.flush()

    def _encode(self, body: object) -> bytes:
        gone = [self._released.pop() for _ in range(len(self._released))]
        writer = Writer(self)
        try:
            writer.dump(([handle for handle, age in gone if age == self.generation], body))
        except Exception as error:
            self._released += gone
            raise error if isinstance(error, Breach) else _cannot_cross(error) from error
        return writer.buffer.getvalue()

    def _decode(self, data: bytes) -> Any:
        self.adopted = []
        try:
            gone, body = Reader(data, self).load()
        except Exception as error:
            raise _cannot_cross(error) from error
        for handle in gone:
            self.exported.pop(handle, None)
        return body


async def _awaiting(value: Any) -> Any:
    return await value


def _cannot_cross(error: Exception) -> Breach:
    cause = f"used a value that cannot cross between processes ({type(error).__name__}: {error})."
    return Breach(cause, "Pass plain data, or take the plugin out of `isolate`.")


def _with_origin(error: BaseException, place: str, text: str) -> BaseException:
    vars(error)["worker_place"] = place
    error.add_note(f"In the other process:\n{text}")
    return error
