"""Plugins that each make one evaluator, agent adapter, reporter or storage, and hear events."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

from hookwright.contracts.suite import (
    AdapterProtocol,
    EvaluatorProtocol,
    ReporterProtocol,
    StorageProtocol,
)
from hookwright.host.description import Description, Implementation, summary
from hookwright.styles import native
from hookwright.styles.metadata import PluginMetadata, PluginType

EVENTS = {"on_suite_start", "on_suite_end", "on_test_start", "on_test_end"}
_HOOK_OF_FACTORY = {
    "create_evaluator": "evaluators",
    "create_adapter": "agent_adapters",
    "create_reporter": "reporters",
    "create_storage": "storage_backends",
}


class PluginBase(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def plugin_type(self) -> PluginType: ...

    @property
    def version(self) -> str:
        return "0.1.0"

    def on_load(self) -> None: ...  # noqa: B027
    def on_unload(self) -> None: ...  # noqa: B027
    def on_test_start(self, test_name: str, **kwargs: Any) -> None: ...  # noqa: B027
    def on_test_end(self, test_name: str, **kwargs: Any) -> None: ...  # noqa: B027
    def on_suite_start(self, **kwargs: Any) -> None: ...  # noqa: B027
    def on_suite_end(self, **kwargs: Any) -> None: ...  # noqa: B027


class EvaluatorPlugin(PluginBase):
    @property
    def plugin_type(self) -> PluginType:
        return PluginType.EVALUATOR

    @abstractmethod
    def create_evaluator(self) -> EvaluatorProtocol: ...


class AdapterPlugin(PluginBase):
    @property
    def plugin_type(self) -> PluginType:
        return PluginType.ADAPTER

    @abstractmethod
    def create_adapter(self) -> AdapterProtocol: ...


class ReporterPlugin(PluginBase):
    @property
    def plugin_type(self) -> PluginType:
        return PluginType.REPORTER

    @abstractmethod
    def create_reporter(self) -> ReporterProtocol: ...


class StoragePlugin(PluginBase):
    @property
    def plugin_type(self) -> PluginType:
        return PluginType.STORAGE

    @abstractmethod
    def create_storage(self) -> StorageProtocol: ...


def describe(plugin: PluginBase) -> Description:
    metadata = PluginMetadata(
        name=plugin.name,
        version=plugin.version,
        author="",
        description=summary(plugin),
        plugin_type=plugin.plugin_type,
    )
    return native.describe(plugin, plugin.name, metadata)


def add(description: Description) -> None:
    """Bind the factories and events of a class that declares itself a plugin by its metadata."""
    plugin = description.instance
    if isinstance(plugin, ModuleType) or not description.names_itself:
        return
    bound = {each.hook for each in description.implementations}
    for method, hook in _HOOK_OF_FACTORY.items():
        if hook not in bound and (factory := getattr(plugin, method, None)):
            implementation = Implementation.of(hook, factory)
            description.implementations.append(replace(implementation, function=_listed(factory)))
    for event in sorted(EVENTS - bound):
        if getattr(type(plugin), event, None) not in (None, getattr(PluginBase, event)):
            description.implementations.append(Implementation.of(event, getattr(plugin, event)))
    description.problems += native.misspelt(plugin, [*EVENTS, *_HOOK_OF_FACTORY], "hook")


def _listed(factory: Callable[[], object]) -> Callable[[], list[object]]:
    return lambda: [factory()]
