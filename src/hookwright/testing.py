"""Fixtures for testing plugins. pytest loads this for every run, so it imports on first use."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from os import PathLike

    from hookwright.contracts.models import Model
    from hookwright.inspection.checking import Report
    from hookwright.inspection.scripted import ScriptedModel as ScriptedModel
    from hookwright.manager import PluginManager


def __getattr__(name: str) -> object:
    if name != "ScriptedModel":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hookwright.inspection.scripted import ScriptedModel

    return ScriptedModel


@pytest.fixture
def make_plugin_manager() -> Iterator[Callable[..., PluginManager]]:
    """Makes loaded managers from config dicts. They see no installed plugin, and close after."""
    from hookwright.manager import PluginManager

    def make(config: Mapping[str, Any] | None = None, *, builtins: bool = True) -> PluginManager:
        config = dict(config or {})
        config["plugins"] = {**config.get("plugins", {}), "auto_discover": False}
        return managers.enter_context(PluginManager(config, builtins=builtins))

    with ExitStack() as managers:
        yield make


@pytest.fixture
def plugin_manager(make_plugin_manager: Callable[..., PluginManager]) -> PluginManager:
    """A manager with the default built-ins and no installed plugin. Add yours with `register`."""
    return make_plugin_manager()


@pytest.fixture
def scripted_model(plugin_manager: PluginManager) -> Callable[..., ScriptedModel]:
    """Makes a `ScriptedModel` from replies, and sets it as the model of `plugin_manager`."""
    from hookwright.inspection.scripted import ScriptedModel

    def script(replies: Any, **metadata: Any) -> ScriptedModel:
        model = plugin_manager.model = ScriptedModel(replies, **metadata)
        return model

    return script


@pytest.fixture
def check_plugin(request: pytest.FixtureRequest) -> Callable[..., Report]:
    """`hookwright plugins check` as an assertion. By default it checks the test's own project."""
    from functools import partial

    from hookwright.inspection import checking
    from hookwright.inspection.checking.project import is_project
    from hookwright.manager import PluginManager

    def check(
        target: str | PathLike[str] | None = None,
        *,
        settings: dict[str, Any] | None = None,
        config: Mapping[str, Any] | None = None,
        model: Model | None = None,
        timeout: float | None = None,
    ) -> Report:
        __tracebackhide__ = True
        target = target or next(filter(is_project, request.path.parents), None)
        if target is None:
            pytest.fail("No pyproject.toml lies above this test. Name the plugin's file.")
        make_host = partial(PluginManager, config)
        report = checking.check(
            checking.Job(make_host, str(target), timeout, settings=settings, model=model)
        )
        if not report.passed:
            lines = [f"{f.headline(name)}\n  {f.fix}".rstrip() for name, f in report.all_problems()]
            notes = [f"{each.name}: {note}" for each in report.plugins for note in each.notes]
            pytest.fail("\n".join([*lines, *notes]), pytrace=False)
        return report

    return check
