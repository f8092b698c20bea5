"""Finding evaluators, agents, reporters and storages by name, and calling them safely."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from hookwright.contracts.suite import EvalResult
from hookwright.host.copying import private_copy
from hookwright.host.errors import PLUGIN_FAULTS, ConfigError, InputError, PluginError
from hookwright.host.metadata import canonical
from hookwright.host.offers import Offers
from hookwright.host.plugin import Plugin
from hookwright.host.problems import Breach

if TYPE_CHECKING:
    from hookwright.manager import PluginManager

T = TypeVar("T")


class Choice(NamedTuple):
    """NAME or NAME:ARGUMENT, and the folder from which a path in the argument starts."""

    name: str
    argument: Any
    folder: Path

    @classmethod
    def parse(cls, text: str, folder: Path) -> Choice:
        name, _, argument = text.partition(":")
        return cls(name.strip(), argument.lstrip(" "), folder)


@dataclass(frozen=True, eq=False)
class Part:
    """An object that a plugin offered. Whatever goes wrong in it comes out as a PluginError."""

    name: str
    value: Any
    source: Plugin

    def call(self, method: str, returns: type[T], *arguments: object) -> T:
        with self._answerable(method):
            return _checked(getattr(self.value, method)(*self._own(arguments)), returns)

    async def ask(self, method: str, returns: type[T], timeout: float, *arguments: object) -> T:
        task = asyncio.current_task()
        assert task
        with self._answerable(method):
            started = perf_counter()
            try:
                async with asyncio.timeout(timeout) as deadline:
                    value = await getattr(self.value, method)(*self._own(arguments))
            except TimeoutError:
                if not deadline.expired():
                    raise
            except asyncio.CancelledError:
                if not task.cancelling():
                    raise Breach("was cancelled from within.", "Catch CancelledError.") from None
            if task.cancelling():  # Ctrl-C stands, even if the plugin swallowed it.
                raise asyncio.CancelledError
            # Code that blocks the loop, or ignores cancellation, returns late but unharmed.
            if deadline.expired() or perf_counter() - started > timeout:
                raise _Overdue(f"`{self.name}` timed out after {timeout:g} s in `{method}`.")
            return _checked(value, returns)

    def _own(self, arguments: tuple[object, ...]) -> Any:
        return arguments if self.source.builtin else map(private_copy, arguments)

    @contextmanager
    def _answerable(self, method: str) -> Iterator[None]:
        started = perf_counter()
        try:
            yield
        except PLUGIN_FAULTS as error:
            # A built-in words its own refusals, which are about the user's agent or arguments.
            worded = (PluginError, InputError) if self.source.builtin else _Overdue
            if isinstance(error, worded):
                raise
            raise self.source.blame(error, method) from error
        finally:
            self.source.usage.add(perf_counter() - started)


class _Overdue(PluginError):
    pass


def _checked(value: object, returns: type[T]) -> T:
    if not isinstance(value, returns):
        found = "None" if value is None else type(value).__name__
        raise Breach(f"returned {found}; expected {returns.__name__}.", "Return one of those.")
    if isinstance(value, EvalResult):  # `model_copy` lets any verdict or score in.
        EvalResult(evaluator_name=value.evaluator_name, verdict=value.verdict, score=value.score)
    return value


class Catalogue:
    """What one hook offers. A thing answers to its own name, and to that of its plugin."""

    def __init__(self, manager: PluginManager, hook: str) -> None:
        self._offers: Offers = manager.offers(hook)
        self.failures = self._offers.failures

    def find(self, name: str) -> Part:
        items, wanted = self._offers.items, canonical(name)
        matches = [each for each in items if canonical(each) == wanted] or [
            each for each, offer in items.items() if wanted in offer.source.names
        ]
        if name not in items and len(matches) == 1:
            [name] = matches
        return Part(name, *self._offers.pick(name))

    def pick(self, choice: Choice) -> Part:
        """The thing of that name, or the one that its `using` makes for the argument."""
        part = self.find(choice.name)
        if hasattr(part.value, "using"):
            made = part.call("using", object, choice.argument, choice.folder)
            return Part(part.name, made, part.source)
        if choice.argument:
            raise ConfigError(f"`{part.name}` takes no argument. Leave out the colon and the rest.")
        return part
