import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookwright import Model, ModelConfig, PluginManager, Response, tag

INTERRUPTING = """
    import asyncio, signal
    from hookwright import Model, Response, hookimpl

    class Slow(Model):
        async def complete(self, prompt, request):
            if prompt == "waits":
                asyncio.get_running_loop().call_later(0.05, signal.raise_signal, signal.SIGINT)
                await asyncio.Event().wait()
            if prompt == "blocks":
                signal.raise_signal(signal.SIGINT)
            return Response(prompt)

    @hookimpl
    def models():
        return {"slow": Slow}

    @hookimpl
    def tag_batch(responses):
        if any(each.text == "tagger" for each in responses):
            signal.raise_signal(signal.SIGINT)
        return [{"n": 1} for _ in responses]
"""


def texts(model, items):
    async def collect():
        async with asyncio.timeout(30):
            return [row.response.text async for row in tag(manager, items)]

    with PluginManager({"plugins": {"enabled": False, "load": ["response_length"]}}) as manager:
        manager.model = model
        return asyncio.run(collect())


def test_a_slow_prompt_holds_up_no_other():
    last_began = asyncio.Event()

    class Uneven(Model):
        async def complete(self, prompt, request):
            if prompt == "0":
                await last_began.wait()
            if prompt == "63":
                last_began.set()
            return Response(prompt)

    prompts = [*map(str, range(64))]
    assert texts(Uneven(), prompts) == prompts


@settings(max_examples=40)
@given(st.lists(st.none() | st.integers(0, 9)), st.integers(1, 5))
def test_order_and_the_bound_hold_whatever_the_delays(delays, concurrency):
    busy = set()

    class Counting(Model):
        async def complete(self, prompt, request):
            busy.add(prompt)
            assert len(busy) <= concurrency
            for _ in range(delays[int(prompt)]):
                await asyncio.sleep(0)
            busy.remove(prompt)
            return Response(prompt)

    items = [Response(str(n)) if delay is None else str(n) for n, delay in enumerate(delays)]
    model = Counting(ModelConfig(provider="counting", concurrency=concurrency))
    assert texts(model, items) == [*map(str, range(len(delays)))]


def test_a_provider_with_its_own_generate_gets_whole_batches():
    class Batching(Model):
        async def generate(self, prompts, request=None):
            return [Response(str(len(prompts))) for _ in prompts]

    assert texts(Batching(), ["a"] * 10) == ["8"] * 8 + ["2"] * 2


@pytest.mark.parametrize("where", ["waits", "blocks", "tagger"])
def test_ctrl_c_keeps_the_finished_responses(project, where):
    project.write("slow.py", INTERRUPTING)
    project.write("hookwright.toml", 'model.provider = "slow"\nplugins.load = ["slow.py"]')
    prompts = ["a", where, "b", "c"] if where == "waits" else ["a", "b", "c", where]
    done = project.cli("tag", project.write("p.txt", "\n".join(prompts)), "--format=json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["text"] for row in rows[:3]] == ["a", "b", "c"]
    assert all(bool(row["tags"]) != bool(row["failures"]) == (where == "tagger") for row in rows)
    assert done.returncode == 130 and "Traceback" not in done.stderr
