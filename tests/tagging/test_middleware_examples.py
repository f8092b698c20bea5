import asyncio
from pathlib import Path

import pytest

from hookwright import PluginManager, Response
from hookwright.review import review

EXAMPLES = Path(__file__).parents[2] / "docs/examples/middleware"


@pytest.fixture
def manager(project):
    with PluginManager.from_config(EXAMPLES / "hookwright.toml") as manager:
        assert not manager.failures
        yield manager


def test_middleware_rewrites_the_results_of_a_sync_hook(manager):
    [outcome] = manager.hook.tag_batch.outcomes(
        responses=[Response(metadata={"logprobs": [-1, 0, 0]})]
    )
    assert (outcome.plugin, outcome.value) == ("mean_logprob", [{"mean": -0.33}])


def test_middleware_awaits_around_an_async_hook_whose_plugin_uses_a_tool(manager):
    assert asyncio.run(review(manager, "We use it.")).passed
    assert asyncio.run(review(manager, "We utilize it.")).problems == [
        "house_style: Write `use` for `utilize`."
    ]
    assert Path("failed.log").read_text() == "house_style\n"


def test_a_plugin_fails_without_its_tool(project):
    manager = project.manager(f"plugins.load = ['{EXAMPLES / 'house_style.py'}']")
    [failure] = asyncio.run(review(manager, "We use it.")).failures
    assert "house_style -> glossary" in str(failure)
