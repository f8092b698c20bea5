"""Running an async hook: a task for each plugin, a deadline, and nothing left behind."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Coroutine
from inspect import isawaitable
from time import perf_counter
from typing import Any

from hookwright.host.binding import BoundHook
from hookwright.host.errors import PLUGIN_FAULTS
from hookwright.host.guards import Guard
from hookwright.host.lifecycle import PluginStatus
from hookwright.host.outcomes import Call
from hookwright.host.problems import GRACE_SECONDS, Breach, overdue
from hookwright.host.wrappers import Wrapping

# A value or an exception, and the seconds that it took.
Answer = tuple[Any, BaseException | None, float]


async def run(bound: BoundHook, call: Call, timeout: float, depth: int = 0) -> Any:
    """Run the wrappers from `depth` inwards, and then the plugins."""
    if depth < len(bound.wrappers):
        return await _wrapped(bound, call, timeout, depth)
    guards = bound.guards
    if not bound.spec.options.get("firstresult"):
        return await _together(guards, call, timeout)
    for guard in guards:
        if values := await _together([guard], call, timeout):
            return values[0]
    return None


async def _wrapped(bound: BoundHook, call: Call, timeout: float, depth: int) -> Any:
    guard = bound.wrappers[depth]
    wrapping = Wrapping(guard, call)

    async def step(coroutine: Coroutine[Any, Any, Any]) -> None:
        started = perf_counter()
        try:
            async with asyncio.timeout(timeout):
                await coroutine
        except TimeoutError:
            guard.fail(call, overdue(timeout), started)

    async def leave(result: Any, interruption: BaseException | None = None) -> Any:
        if guard.implementation.kind == "generator":
            return wrapping.leave(result, interruption)
        await step(wrapping.leave_async(result, interruption))
        return wrapping.result

    if guard.implementation.kind == "generator":
        wrapping.enter()
    else:
        await step(wrapping.enter_async())
    try:
        result = await run(bound, call, timeout, depth + 1)
    except BaseException as interruption:
        failures = len(call.answers)
        result = await leave(None, interruption)
        # A wrapper's own `asyncio.timeout` turns the cancellation that it caused into its failure.
        ours = isinstance(interruption, asyncio.CancelledError) and not _is_cancelled()
        if not (ours and len(call.answers) > failures):
            raise
        call.failed = True  # Even for an optional wrapper: the plugins inside were cut short.
        return None if guard.spec.options.get("firstresult") else []
    return await leave(result)


async def _together(guards: list[Guard], call: Call, timeout: float) -> list[Any]:
    loop = asyncio.get_running_loop()
    started = perf_counter()
    tasks: list[asyncio.Task[Answer]] = []
    late: list[asyncio.Task[Answer]] = []
    try:
        for guard in guards:
            tasks.append(_start(_answer(guard, call.arguments), loop))
        if not all(map(asyncio.Task.done, tasks)):
            late = await _wait(tasks, guards, timeout)
    except BaseException:
        await _cancel(tasks)
        raise
    values = []
    for guard, task in zip(guards, tasks, strict=True):
        if task in late:
            guard.fail(call, overdue(timeout), started)
        elif task.cancelled():
            guard.fail(call, Breach("was cancelled from within.", "Catch CancelledError."), started)
        else:
            value, error, seconds = task.result()
            if error is None and seconds > timeout and not guard.plugin.isolated:
                error = overdue(timeout)  # It blocked the loop, so nothing could cancel it.
            if error is not None:
                guard.fail(call, error, perf_counter() - seconds)
                continue
            guard.usage.add(seconds)
            call.answers.append((guard.plugin, value, None, seconds))
            if value is not None:
                values.append(value)
    return values


async def _answer(guard: Guard, arguments: dict[str, Any]) -> Answer:
    started = perf_counter()
    try:
        if guard.lifecycle.status is not PluginStatus.ACTIVE:
            raise guard.inactive()
        value = guard.invoke(arguments)
        if guard.implementation.kind == "async" or isawaitable(value):
            value = await value
        if type(value) is not guard.plain_type:
            guard.verify(value)
    except PLUGIN_FAULTS as error:
        return None, error, perf_counter() - started
    except KeyboardInterrupt:
        if task := asyncio.current_task():  # It ends the whole loop; asyncio need not log it too.
            task.add_done_callback(asyncio.Task.exception)
        raise
    return value, None, perf_counter() - started


def _start(coroutine: Coroutine[Any, Any, Answer], loop: Any) -> asyncio.Task[Answer]:
    if sys.version_info >= (3, 12):
        return asyncio.Task(coroutine, loop=loop, eager_start=True)
    return asyncio.Task(coroutine, loop=loop)


async def _wait(
    tasks: list[asyncio.Task[Answer]], guards: list[Guard], timeout: float
) -> list[asyncio.Task[Answer]]:
    """Wait for all tasks, and give those that were cancelled at the deadline."""
    # A worker keeps its own deadline, in which the time to restart it is not counted.
    late = [task for task, guard in zip(tasks, guards, strict=True) if not guard.plugin.isolated]
    if late and sys.version_info < (3, 12):
        await asyncio.sleep(0)  # Most plugins are done after their first turn, and need no timer.
    if late := [task for task in late if not task.done()]:
        late = list((await asyncio.wait(late, timeout=timeout))[1])
        await _cancel(late)
    for task in tasks:
        try:
            if task not in late:
                await task
        except asyncio.CancelledError:
            if _is_cancelled():  # Or else only the plugin's own task was.
                raise
    return late


def _is_cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())


async def _cancel(tasks: list[asyncio.Task[Answer]]) -> None:
    for _ in range(2):  # A plugin may swallow the first cancellation.
        if tasks := [task for task in tasks if task.cancel()]:
            await asyncio.wait(tasks, timeout=GRACE_SECONDS)
