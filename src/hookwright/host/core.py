"""Loading, registering, reloading and closing: every change to the plugins of a host."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import Any, Self

from hookwright.host.candidates import Candidate
from hookwright.host.config import PluginsConfig, parse_config
from hookwright.host.config_faults import misdirected_isolation, refused_settings, unknown_names
from hookwright.host.contract import Contract
from hookwright.host.discovery import Builtins, Discovery
from hookwright.host.dispatcher import Dispatcher, Pin
from hookwright.host.errors import (
    ConfigError,
    PluginDependencyError,
    PluginError,
    PluginRegistrationError,
    quoted,
    suggest,
    warn,
)
from hookwright.host.hooks import AsyncHook, Hook, Relay
from hookwright.host.offers import Offers
from hookwright.host.outcomes import Outcome
from hookwright.host.plugin import Plugin
from hookwright.host.problems import Problem
from hookwright.host.reloading import reload
from hookwright.host.roster import Roster
from hookwright.host.starter import Starter


class HostCore:
    contract_type = Contract

    def __init__(
        self,
        project: str,
        hookspecs: object = None,
        config: PluginsConfig | Mapping[str, Any] | None = None,
        *,
        builtins: Builtins | None = None,
    ) -> None:
        self.project_name = project
        self.plugins_config = parse_config(PluginsConfig, config)
        self.timeout = self.plugins_config.timeout
        self.contract = self.contract_type(project)
        self.hook: Any = Relay()
        self.builtins = builtins or {}
        self.roster = Roster(self.contract, self.plugins_config, self.builtins)
        self._dispatcher = Dispatcher(self.contract, self.timeout, self._ready)
        self.starter = Starter(self, self.roster, self._dispatcher)
        self._loaded = False
        self._refusal: PluginError | None = None  # Why the host can no longer be used.
        if hookspecs is not None:
            self.add_hookspecs(hookspecs)

    def __enter__(self) -> Self:
        self.load_plugins()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            self.close()
        except PluginError as cleanup_error:
            if error is None:
                raise
            warn(cleanup_error)  # It must not hide the error that ended the block.

    @property
    def plugins(self) -> list[Plugin]:
        """Every plugin found so far, in call order: running, waiting, skipped or failed."""
        with self._dispatcher.lock:
            return list(self.roster.plugins)

    @property
    def failures(self) -> list[Outcome[None]]:
        """The plugins that did not start."""
        return [
            Outcome(each, None, each.load_error, 0.0) for each in self.plugins if each.load_error
        ]

    @property
    def revision(self) -> int:
        """Changes whenever a hook that has been called might now answer otherwise."""
        return self._dispatcher.revision

    def add_hookspecs(self, namespace: object) -> None:
        with self._changing():
            specs = self.contract.add_specs(namespace)
            for name, spec in specs.items():
                hook = AsyncHook if spec.is_async else Hook
                setattr(self.hook, name, hook(spec, self._dispatcher))
            for plugin in self.roster.plugins:  # Those with an `optionalhook` for one of these.
                is_concerned = plugin.is_working and any(map(plugin.may_implement, specs))
                if is_concerned and (problems := self.roster.check(plugin)):
                    self.roster.fail(plugin, problems)
                    self._dispatcher.reset()
            self._announce()

    def load_plugins(self, *, lazy: bool = True) -> None:
        """Load what the config names, once. With `lazy=False`, per-hook plugins load now too.

        A plugin's fault is recorded in `failures`. A fault of the config raises ConfigError.
        """
        with self._changing():
            if not self._loaded:
                self._loaded = True
                try:
                    self._load_configured()
                except BaseException as error:
                    # Half of the plugins must never answer as if they were all.
                    interrupted = PluginError("Loading the plugins was interrupted.")
                    self._shut(error if isinstance(error, ConfigError) else interrupted, warn)
                    raise
            if not lazy:
                self._start(self.roster.plugins)

    def load_files(self, *patterns: str | PathLike[str]) -> list[Plugin]:
        """Load more plugins from files, folders or glob patterns, and return those found there."""
        return self._load_more(lambda discovery: discovery.files(map(str, patterns)))

    def load_entry_points(self, group: str, name: str | None = None) -> list[Plugin]:
        """Load more plugins from an entry-point group, and return those found there."""
        return self._load_more(
            lambda search: [
                each for each in search.entry_points(group) if name in (None, each.name)
            ]
        )

    def register(
        self,
        plugin: object,
        name: str | None = None,
        *,
        settings: dict[str, Any] | None = None,
        start: bool = True,
    ) -> str:
        """Check and start a module, class or instance, and return its name.

        Unlike loading, this raises for a fault, and leaves nothing behind. As in pluggy, the
        latest registered is called first. With `start=False` it starts at its first call.
        """
        with self._changing():
            record = self.roster.admit(plugin, name)
            record.settings = settings
            if any(not self.roster.named(each) for each in record.metadata.dependencies):
                self.load_plugins()
            self.roster.plugins = [record, *self.roster.plugins]
            try:
                if start:
                    self.starter.start(record)
                else:
                    self.starter.require_dependencies(record)
                if record.load_error:
                    raise record.load_error
            except BaseException:
                self.roster.remove([record])
                raise
            self._dispatcher.changed([record])
            return record.name

    def unregister(self, plugin: object = None, name: str | None = None) -> Any:
        """Remove a plugin, given by name or as the object. Calls under way still finish with it."""
        with self._changing():
            record = self._find(plugin if name is None else name)
            if dependents := [p for p in self.roster.dependents([record]) if p.started]:
                names = quoted(each.name for each in dependents)
                cause, fix = f"is needed by {names}.", "Unregister those first."
                raise record.report([Problem(cause, fix, kind=PluginDependencyError)])
            self.roster.remove([record])
            self._dispatcher.reset()
        self._retire([record])
        return record.instance

    def reload(self, name: str) -> None:
        """Import a plugin afresh, with the others of its file and those that depend on them.

        The new version starts before the old one stops. If it fails, this raises, and the old
        version goes on serving.
        """
        with self._changing():
            self.load_plugins()
            old = reload(self._find(name), self.roster, self.starter)
            self._dispatcher.reset()
        self._retire(old, warn)

    def close(self) -> None:
        """Clean up all plugins in reverse. If calls are under way, the last of them does it."""
        self._shut(PluginError(f"This {self.project_name} host is closed."), None)

    def health(self) -> dict[str, dict[str, Any]]:
        """Each plugin's state, calls, failures and time spent."""
        return {plugin.name: plugin.health() for plugin in self.plugins[::-1]}

    def offers(self, hook: str) -> Offers:
        """Call a hook whose plugins each return named things, and merge them by name."""
        return Offers.gather(hook, getattr(self.hook, hook).outcomes())

    def pinned(self) -> Pin:
        """Inside this `with` block, objects that plugins handed out stay usable."""
        return Pin(self._dispatcher)

    def find(self, name: str) -> Plugin | None:
        """The record of the plugin with that name."""
        return next(iter(self.roster.named(name)), None)

    def _find(self, wanted: object) -> Plugin:
        if isinstance(wanted, str):
            found = self.find(wanted)
        else:
            found = next((each for each in self.plugins if each.instance is wanted), None)
        if found is None:
            advice = suggest(str(wanted), (plugin.name for plugin in self.plugins))
            raise PluginRegistrationError(f"There is no plugin `{wanted}`. {advice}")
        return found

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._dispatcher.lock:
            if self._refusal:
                raise type(self._refusal)(*self._refusal.args)
            yield

    def _ready(self, hook: str) -> list[Plugin]:
        self.load_plugins()
        if waiting := [p for p in self.roster.plugins if p.pending and p.may_implement(hook)]:
            self._start(waiting)
        return self.roster.plugins

    def _load_configured(self) -> None:
        discovery = Discovery(self.plugins_config, self.contract, self.builtins)
        added = self.roster.add(discovery.candidates())
        faults = [*discovery.faults, *misdirected_isolation(self.roster)]
        if not faults:
            found = self.starter.start_all(each for each in added if each.hooks is None)
            faults = [*unknown_names(self.roster), *refused_settings(found, self.starter)]
        if faults:
            raise ConfigError("\n".join(faults))
        self._announce()

    def _load_more(self, search: Callable[[Discovery], list[Candidate]]) -> list[Plugin]:
        with self._changing():
            discovery = Discovery(self.plugins_config, self.contract, self.builtins)
            candidates = search(discovery)
            if discovery.faults:
                raise ConfigError("\n".join(discovery.faults))
            added = self.roster.add(candidates, first=True)
            self._start(each for each in added if each.hooks is None)
            self._dispatcher.changed(added)
            references = {candidate.reference for candidate in candidates}
            return [each for each in self.roster.plugins if each.candidate.reference in references]

    def _start(self, plugins: Iterable[Plugin]) -> None:
        touched = self.starter.start_all([plugin for plugin in plugins if plugin.pending])
        self._dispatcher.changed(touched)
        self._announce()

    def _announce(self) -> None:
        for plugin in self.roster.plugins:
            if plugin.load_error:
                plugin.warn_once(plugin.load_error, ("load", PluginError))

    def _shut(self, refusal: PluginError, on_error: Callable[[PluginError], None] | None) -> None:
        with self._dispatcher.lock:
            if self._refusal:
                return
            self._refusal = refusal
            self._dispatcher.reset()
        self._retire(self.roster.plugins, on_error)

    def _retire(
        self, plugins: list[Plugin], on_error: Callable[[PluginError], None] | None = None
    ) -> None:
        def stop(on_error: Callable[[PluginError], None] | None) -> None:
            try:
                self.starter.stop_all(plugins)
            except PluginError as error:
                if on_error is None:
                    raise
                on_error(error)

        if not self._dispatcher.after_current_calls(lambda: stop(warn)):
            stop(on_error)
