"""A registry and a loader, with one shared pair of them. Both are views of a manager."""

from __future__ import annotations

from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from hookwright.host.checks import check
from hookwright.host.errors import PluginDependencyError, PluginDiscoveryError, quoted, warn
from hookwright.host.lifecycle import PluginStatus
from hookwright.host.metadata import canonical
from hookwright.host.plugin import Plugin
from hookwright.host.problems import report
from hookwright.manager import PluginManager
from hookwright.styles.interface import PluginInterface
from hookwright.styles.metadata import PluginMetadata, PluginType


class _View:
    def __init__(self, manager: PluginManager | None = None) -> None:
        """Without a manager, it makes one that has no built-ins."""
        self.manager = manager or PluginManager(builtins=False)

    def _working(self, among: list[Plugin] | None = None) -> list[Plugin]:
        plugins = self.manager.plugins if among is None else among
        return [each for each in plugins if each.is_working]


class PluginRegistry(_View):
    def register(self, plugin: PluginInterface) -> None:
        """Check a plugin and add it. Unless you start it first, its first call does."""
        self.manager.register(plugin, start=False)

    def unregister(self, name: str) -> None:
        self.manager.unregister(name=name)

    def get_plugin(self, name: str) -> PluginInterface | None:
        plugin: PluginInterface | None = self.manager.get_plugin(name)
        return plugin

    def get_metadata(self, name: str) -> PluginMetadata | None:
        metadata = getattr(self.manager.find(name), "metadata", None)
        return metadata if isinstance(metadata, PluginMetadata) else None

    def list_plugins(self, plugin_type: PluginType | None = None) -> list[str]:
        return sorted(each.name for each in self._working() if plugin_type in (None, _type(each)))

    def get_status(self, name: str) -> PluginStatus | None:
        found = self.manager.find(name)
        return found.status if found else None

    def get_all_status(self) -> dict[str, dict[str, Any]]:
        return {each.name: _own_health(each) | each.health() for each in self.manager.plugins}


class PluginLoader(_View):
    """What it loads is started. A plugin that fails is left out, and is in `get_failed_plugins`."""

    def load_from_directory(self, directory: str | Path) -> list[PluginInterface]:
        folder = Path(directory).expanduser().absolute()
        if not folder.is_dir():
            raise PluginDiscoveryError(f"There is no folder {folder}.")
        has_files = any(folder.glob("[!.]*.py")) or any(folder.glob("[!.]*/__init__.py"))
        return self._instances(self.manager.load_files(folder)) if has_files else []

    def load_from_entry_points(self, group: str) -> list[PluginInterface]:
        return self._instances(self.manager.load_entry_points(group))

    def load_all_plugins(self) -> list[PluginInterface]:
        self.manager.load_plugins(lazy=False)
        return self._instances(self.manager.plugins)

    def resolve_dependencies(self, plugins: list[PluginInterface]) -> list[PluginInterface]:
        """The same plugins, each after those that it needs."""
        given = {canonical(each.metadata.name): each for each in plugins}
        known = given.keys() | {canonical(each.name) for each in self._working()}
        graph = {name: [*map(canonical, p.metadata.dependencies)] for name, p in given.items()}
        for name, needs in graph.items():
            if missing := sorted(set(needs) - known):
                raise PluginDependencyError(f"{name}: needs {quoted(missing)}, which is missing.")
        try:
            return [
                given[name] for name in TopologicalSorter(graph).static_order() if name in given
            ]
        except CycleError as error:
            cycle = " -> ".join(reversed(error.args[1]))
            raise PluginDependencyError(f"There is a dependency cycle: {cycle}.") from None

    def validate_plugin(self, plugin: PluginInterface) -> bool:
        """Whether it keeps the contract. If not, a warning says why."""
        contract, name = self.manager.contract, type(plugin).__name__
        problems = [p for each in contract.describe(plugin, name) for p in check(each, contract)]
        if problems:
            warn(report(name, problems))
        return not problems

    def get_loaded_plugins(self) -> dict[str, PluginInterface]:
        return {each.name: each.instance for each in self._working()}

    def get_failed_plugins(self) -> dict[str, Exception]:
        return {each.plugin: each.error for each in self.manager.failures if each.error}

    def _instances(self, plugins: list[Plugin]) -> list[PluginInterface]:
        return [each.instance for each in self._working(plugins)]


def _type(plugin: Plugin) -> PluginType | None:
    return getattr(plugin.metadata, "plugin_type", None)


def _own_health(plugin: Plugin) -> dict[str, Any]:
    is_usable = isinstance(plugin.instance, PluginInterface) and not plugin.load_error
    health: dict[str, Any] = plugin.instance.get_health_status() if is_usable else {}
    return health


@cache
def get_plugin_registry() -> PluginRegistry:
    return PluginRegistry()


@cache
def get_plugin_loader() -> PluginLoader:
    return PluginLoader(get_plugin_registry().manager)


def register_plugin(plugin: PluginInterface) -> None:
    get_plugin_registry().register(plugin)


def get_plugin(name: str) -> PluginInterface | None:
    return get_plugin_registry().get_plugin(name)


def list_plugins(plugin_type: PluginType | None = None) -> list[str]:
    return get_plugin_registry().list_plugins(plugin_type)


def load_plugins_from_directory(directory: str | Path) -> list[PluginInterface]:
    return get_plugin_loader().load_from_directory(directory)


def load_plugins_from_entry_points(group: str) -> list[PluginInterface]:
    return get_plugin_loader().load_from_entry_points(group)


def load_all_plugins() -> list[PluginInterface]:
    return get_plugin_loader().load_all_plugins()


def discover_and_load_plugins() -> dict[str, list[PluginInterface]]:
    """Load all installed plugins, and group them by type. Those with none are under "other"."""
    loader = get_plugin_loader()
    loader.load_all_plugins()
    groups: dict[str, list[PluginInterface]] = {kind.value: [] for kind in PluginType}
    for plugin in loader._working():
        groups.setdefault(_type(plugin) or "other", []).append(plugin.instance)
    return groups
