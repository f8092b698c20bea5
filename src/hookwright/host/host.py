"""The host that applications hold, with the methods that they know from pluggy's manager."""

from __future__ import annotations

from typing import Any

from hookwright.host.core import HostCore
from hookwright.host.errors import PluginError
from hookwright.host.plugin import Plugin


class _DistInfo:
    """A distribution that also has `project_name`, as those from pluggy do."""

    def __init__(self, distribution: Any) -> None:
        self._distribution = distribution
        self.project_name = distribution.name

    def __getattr__(self, name: str) -> Any:
        return getattr(self._distribution, name)


class Host(HostCore):
    """Finds, checks, starts and calls the plugins for an application's pluggy hooks.

    `config` is the `[plugins]` table. Plugins load on entering a `with` block, on
    `load_plugins()`, or at the first hook call.
    """

    def load_setuptools_entrypoints(self, group: str, name: str | None = None) -> int:
        before = len(self._working())
        self.load_entry_points(group, name)
        return len(self._working()) - before

    def check_pending(self) -> None:
        """Raise if any plugin failed to load, as one with an unknown hook does."""
        if failures := [each.error for each in self.failures if each.blocks]:
            raise PluginError("\n".join(map(str, failures)))

    def get_plugin(self, name: str) -> Any:
        """The working plugin with that name, as the object that its author wrote, or None."""
        found = self.find(name)
        return found.instance if found and found.is_working else None

    def has_plugin(self, name: str) -> bool:
        return self.get_plugin(name) is not None

    def get_plugins(self) -> set[Any]:
        return {each.instance for each in self._working()}

    def get_name(self, plugin: object) -> str | None:
        return next((each.name for each in self._working() if each.instance is plugin), None)

    def is_registered(self, plugin: object) -> bool:
        return self.get_name(plugin) is not None

    def list_name_plugin(self) -> list[tuple[str, Any]]:
        return [(each.name, each.instance) for each in self._working()]

    def list_plugin_distinfo(self) -> list[tuple[Any, Any]]:
        pairs = ((each.instance, each.candidate.distribution) for each in self._working())
        return [
            (instance, _DistInfo(distribution)) for instance, distribution in pairs if distribution
        ]

    def get_hookcallers(self, plugin: object) -> list[Any] | None:
        for each in self._working():
            if each.instance is plugin:
                return [hook for name, hook in vars(self.hook).items() if each.may_implement(name)]
        return None

    def set_blocked(self, name: str) -> None:
        """Like `disable` in the config: unregister the plugin, and keep it from loading."""
        with self._changing():
            self.roster.disabled.add(self.roster.key(name))
            if self.find(name):
                self.unregister(name=name)

    def is_blocked(self, name: str) -> bool:
        return self.roster.key(name) in self.roster.disabled

    def _working(self) -> list[Plugin]:
        """In the order of registration, which is the reverse of the call order."""
        return [plugin for plugin in self.plugins[::-1] if plugin.is_working]
