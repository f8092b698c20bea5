"""Keeping the model busy: a prompt starts as soon as any other ends."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import islice

from hookwright.contracts.models import Model, ModelError, Request, Response, generate

_HELD = 256  # For each call in progress, the most responses that wait to be tagged.


class Window:
    """The items that have been read and not yet handed on. Callers remove them from `ready`."""

    def __init__(
        self, items: Iterable[str | Response], prepare: Callable[[], tuple[Model, Request]]
    ) -> None:
        self.ready: dict[int, Response] = {}
        self.failure: ModelError | None = None
        self.generates = False
        self._items, self._prepare = enumerate(items), prepare
        self._calls: dict[asyncio.Task[None], int] = {}  # each with its first index
        self._slots = 1

    async def due(self) -> list[int]:
        """The next indexes in order whose responses are ready. None are left if it is empty."""
        while True:
            for call in [call for call in self._calls if call.done()]:
                del self._calls[call]
                call.result()
            self._read()
            await asyncio.sleep(0)  # New calls get under way before the taggers hold the loop.
            open_at = min(self._calls.values(), default=None)
            due = sorted(index for index in self.ready if open_at is None or index < open_at)
            if due or not self._calls:
                return due
            await asyncio.wait(self._calls, return_when=asyncio.FIRST_COMPLETED)

    def close(self) -> None:
        for call in self._calls:
            if not call.cancel() and not call.cancelled():
                call.exception()  # Ctrl-C landed in it, which asyncio need not log.

    def _read(self) -> None:
        while len(self._calls) < self._slots and len(self.ready) < _HELD * self._slots:
            if self.failure or (first := next(self._items, None)) is None:
                return
            index, item = first
            if isinstance(item, Response):
                self.ready[index] = item
                continue
            model, request = self._prepare()
            # A `generate` of a provider's own, or in a worker, does its own batching.
            size = 1 if type(model).generate is Model.generate else model.config.concurrency
            self._slots, self.generates = model.config.concurrency // size, True
            batch = dict([first, *islice(self._items, size - 1)])
            self._calls[asyncio.create_task(self._answer(model, request, batch))] = index

    async def _answer(
        self, model: Model, request: Request, batch: dict[int, str | Response]
    ) -> None:
        prompts = {index: item for index, item in batch.items() if not isinstance(item, Response)}
        self.ready |= {index: item for index, item in batch.items() if isinstance(item, Response)}
        try:
            answers = dict(enumerate(await generate(model, [*prompts.values()], request)))
        except ModelError as error:
            answers, self.failure = error.finished, self.failure or error
        self.ready.update({index: answers[n] for n, index in enumerate(prompts) if n in answers})
