import asyncio
import gc
import warnings
from types import SimpleNamespace

import pluggy
import pytest

from hookwright import Host, PluginCallError

hookspec, hookimpl = pluggy.HookspecMarker("app"), pluggy.HookimplMarker("app")


class Specs:
    @hookspec
    async def ask(self) -> int: ...


def host_of(timeout=60, **functions):
    host = Host("app", Specs, {"timeout": timeout, "auto_discover": False})
    for name, function in reversed(functions.items()):
        wrapper = name.startswith("around")
        host.register(SimpleNamespace(ask=hookimpl(wrapper=wrapper)(function)), name)
    return host


def run_leaving_nothing(coroutine):
    async def main():
        try:
            return await coroutine
        finally:
            assert asyncio.all_tasks() == {asyncio.current_task()}

    with warnings.catch_warnings(record=True, action="always") as caught:
        result = asyncio.run(main())
        gc.collect()
    assert [each for each in caught if each.category is RuntimeWarning] == []
    return result


async def one():
    return 1


async def forever():
    await asyncio.Event().wait()


def test_plugins_run_together_and_answer_in_plugin_order():
    ready = asyncio.Event()

    async def waits():
        await ready.wait()
        return 1

    async def releases():
        ready.set()
        return 2

    assert run_leaving_nothing(host_of(a=waits, b=releases).hook.ask()) == [1, 2]


def test_a_plugins_own_timeout_touches_no_other():
    async def patient():
        try:
            async with asyncio.timeout(0.01):
                await forever()
        except TimeoutError:
            return 2

    async def slower():
        await asyncio.sleep(0.05)
        return 3

    assert run_leaving_nothing(host_of(a=patient, b=slower).hook.ask()) == [2, 3]


def test_a_late_answer_is_a_failure_even_if_the_plugin_swallows_the_cancellation():
    async def stubborn():
        try:
            await forever()
        except asyncio.CancelledError:
            return 2

    outcomes = run_leaving_nothing(host_of(0.05, a=stubborn, b=one).hook.ask.outcomes())
    assert "timed out" in str(outcomes[0].error)
    assert outcomes[1].value == 1


def test_a_plugin_that_cancels_itself_has_failed():
    async def quits():
        raise asyncio.CancelledError

    with pytest.raises(PluginCallError, match="cancelled from within"):
        run_leaving_nothing(host_of(a=quits).hook.ask())


@pytest.mark.parametrize("turns", range(5))
def test_cancelling_a_call_unwinds_its_plugins_and_wrappers(turns):
    entered, left = [], []

    async def plugin():
        entered.append("plugin")
        try:
            await forever()
        finally:
            await asyncio.sleep(0)
            left.append("plugin")

    async def around():
        entered.append("around")
        try:
            yield
        finally:
            left.append("around")

    async def main():
        call = asyncio.create_task(host.hook.ask())
        for _ in range(turns):
            await asyncio.sleep(0)
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call

    host = host_of(around=around, a=plugin, b=plugin)
    run_leaving_nothing(main())
    assert left == entered[::-1]
    assert all(state["failures"] == 0 for state in host.health().values())


def test_async_middleware_replaces_results_under_their_plugins_names():
    async def around():
        results = yield
        await asyncio.sleep(0)
        yield [each + 1 for each in results]

    outcomes = run_leaving_nothing(host_of(around=around, a=one).hook.ask.outcomes())
    assert [(each.plugin, each.value) for each in outcomes] == [("a", 2)]


def test_middleware_is_held_to_the_return_type_and_the_deadline():
    def around_wrong():
        yield
        return ["one"]

    async def around_stuck():
        await forever()
        yield

    for wrapper, says in ((around_wrong, "str; expected int"), (around_stuck, "timed out")):
        with pytest.raises(PluginCallError, match=says) as raised:
            run_leaving_nothing(host_of(0.05, around=wrapper, a=one).hook.ask())
        assert raised.value.results == [1]


def test_middleware_may_set_a_shorter_deadline():
    async def around():
        async with asyncio.timeout(0.01):
            yield

    with pytest.raises(PluginCallError, match=r"around.*TimeoutError"):
        run_leaving_nothing(host_of(around=around, a=forever).hook.ask())
