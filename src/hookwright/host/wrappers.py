"""Wrappers of both of pluggy's styles, and async generators around async hooks.

A wrapper sees a failure inside it as an exception at its `yield`, but cannot lift it.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from pluggy import Result

from hookwright.host.errors import PLUGIN_FAULTS
from hookwright.host.guards import Guard
from hookwright.host.lifecycle import PluginStatus
from hookwright.host.outcomes import Call
from hookwright.host.problems import Breach

_ENDED = object()
_NO_YIELD = "ended without yielding.", "A wrapper must reach `results = yield`."
_EXTRA_YIELD = "yielded too often.", "A wrapper yields once, to run the hook."


class Wrapping:
    """One wrapper in one call. If the wrapper fails, the result passes through as it is."""

    def __init__(self, guard: Guard, call: Call) -> None:
        self.guard = guard
        self.call = call
        self.generator: Any = None
        self.result: Any = None
        self._thrown: BaseException | None = None

    def enter(self) -> None:
        with self._attributed():
            generator = self._create()
            if next(generator, _ENDED) is _ENDED:
                raise Breach(*_NO_YIELD)
            self.generator = generator

    def leave(self, result: Any, interruption: BaseException | None = None) -> Any:
        if not self._resumes(result, interruption):
            return result
        with self._attributed():
            old_style = self.guard.implementation.options.get("hookwrapper")
            outcome = Result.from_call(self._result_or_raise)
            try:
                if old_style:
                    self.generator.send(outcome)
                elif self._thrown:
                    self.generator.throw(self._thrown)
                else:
                    self.generator.send(result)
            except StopIteration as stop:
                self._accept(outcome.get_result() if old_style else stop.value)
            else:
                self.generator.close()
                raise Breach(*_EXTRA_YIELD)
        return self.result

    async def enter_async(self) -> None:
        with self._attributed():
            generator = self._create()
            if await anext(generator, _ENDED) is _ENDED:
                raise Breach(*_NO_YIELD)
            self.generator = generator

    async def leave_async(self, result: Any, interruption: BaseException | None = None) -> Any:
        """An async generator cannot return a value, so a second `yield` replaces the result."""
        if not self._resumes(result, interruption):
            return result
        with self._attributed():
            generator = self.generator
            try:
                step = generator.athrow(self._thrown) if self._thrown else generator.asend(result)
                replacement = await step
            except StopAsyncIteration:
                replacement = result
            else:
                if await anext(generator, _ENDED) is not _ENDED:
                    await generator.aclose()
                    raise Breach(*_EXTRA_YIELD)
            self._accept(replacement)
        return self.result

    def _create(self) -> Any:
        if self.guard.lifecycle.status is not PluginStatus.ACTIVE:
            raise self.guard.inactive()
        self.guard.usage.calls += 1
        return self.guard.invoke(self.call.arguments)

    def _resumes(self, result: Any, interruption: BaseException | None) -> bool:
        self.result = result
        failed = self.call.failed and not self.guard.spec.only_warns
        self._thrown = interruption or (
            self.call.error(self.guard.spec.name, result) if failed else None
        )
        return self.generator is not None

    def _result_or_raise(self) -> Any:
        if self._thrown:
            raise self._thrown
        return self.result

    def _accept(self, result: Any) -> None:
        if self._thrown:
            return
        spec = self.guard.spec
        single = spec.options.get("firstresult") or not isinstance(result, list)
        if single and self.guard.strict and not spec.only_warns:
            fix = "End it with `return results`."
            raise Breach(f"returned {type(result).__name__} in place of the list of results.", fix)
        values = [result] if single else result
        if self.guard.strict or spec.options.get("firstresult") or not single:
            for value in values:
                self.guard.verify(value)
        self.result = result
        self._reattribute([value for value in values if value is not None])

    def _reattribute(self, values: list[Any]) -> None:
        """Make the outcomes tell what the wrapper returned, each under the right name."""
        answers = self.call.answers
        given = [answer for answer in answers if answer[1] is not None]
        unclaimed = given.copy()
        rewritten = []
        for index, value in enumerate(values):
            kept = next((i for i, answer in enumerate(unclaimed) if answer[1] is value), None)
            if kept is not None:
                rewritten.append(unclaimed.pop(kept))
            elif len(values) == len(given):
                rewritten.append((given[index][0], value, None, given[index][3]))
            else:
                rewritten.append((self.guard.plugin, value, None, 0.0))
        answers[:] = rewritten + [answer for answer in answers if answer[1] is None]

    @contextmanager
    def _attributed(self) -> Iterator[None]:
        started = perf_counter()
        try:
            yield
        except PLUGIN_FAULTS as error:
            if error is not self._thrown:
                self.guard.usage.calls -= 1  # Counted on entry, and again by `fail`.
                self.guard.fail(self.call, error, started)
        else:
            self.guard.usage.seconds += perf_counter() - started


def wrapper_for(guard: Guard) -> Callable[[Call], Generator[None, Any, Any]]:
    """The wrapper that pluggy runs in place of the plugin's, around a sync hook."""

    def wrapper(call: Call) -> Generator[None, Any, Any]:
        wrapping = Wrapping(guard, call)
        wrapping.enter()
        try:
            result = yield
        except BaseException as interruption:
            wrapping.leave(None, interruption)
            raise
        return wrapping.leave(result)

    return wrapper
