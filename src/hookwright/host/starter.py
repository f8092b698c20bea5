"""Starting plugins in dependency order, and stopping them in reverse."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any

from hookwright.host.dispatcher import Dispatcher
from hookwright.host.errors import (
    PLUGIN_FAULTS,
    PluginCleanupError,
    PluginDependencyError,
    PluginError,
    SettingsError,
    closest,
)
from hookwright.host.guards import Guard
from hookwright.host.metadata import canonical
from hookwright.host.outcomes import Call
from hookwright.host.plugin import Plugin
from hookwright.host.problems import Breach, Problem, diagnose
from hookwright.host.roster import Roster


class Starter:
    def __init__(self, host: object, roster: Roster, dispatcher: Dispatcher) -> None:
        self.host = host
        self.roster = roster
        self.dispatcher = dispatcher
        self.order: list[Plugin] = []  # As they were started.
        self._chain: list[Plugin] = []  # Each waits for the next, which it depends on.
        self._settings = {roster.key(n): s or {} for n, s in roster.config.settings.items()}

    def start_all(self, plugins: Iterable[Plugin]) -> list[Plugin]:
        """Import, check and start. Returns the plugins found, each started, skipped or failed."""
        found = self.roster.describe(plugins)
        clashing = self.roster.refuse_clashes()
        for plugin in found:
            self.start(plugin)
        return list(dict.fromkeys([*found, *clashing]))

    def start(self, plugin: Plugin) -> None:
        if not plugin.pending:
            return
        plugin.loading = True
        self._chain.append(plugin)
        try:
            problems = self._start_dependencies(plugin)
            if not plugin.load_error and (problems := problems or self._start(plugin)):
                self.roster.fail(plugin, problems)
        finally:
            plugin.loading = False
            self._chain.pop()

    def require_dependencies(self, plugin: Plugin) -> None:
        """Fail a plugin that will start later, if it could not start now for want of another."""
        for name in plugin.metadata.dependencies:
            if self._find(name) is None:
                self.roster.fail(plugin, [self._missing(name, [plugin])])

    def settings_of(self, plugin: Plugin) -> dict[str, Any]:
        if plugin.settings is not None or not self._settings:
            return plugin.settings or {}
        own = canonical(plugin.name)
        if plugin.builtin and self.roster.named(own)[0] is not plugin:
            return {}  # They are for the outside plugin of that name.
        tables = [self._settings.get(name, {}) for name in (*sorted(plugin.names), own)]
        return {key: value for table in tables for key, value in table.items()}

    def stop_all(self, plugins: Iterable[Plugin]) -> None:
        """Run every cleanup, latest started first, and then raise their errors as one."""
        leaving = set(plugins)
        errors = []
        started = [each for each in self.order[::-1] if each in leaving]
        by_hand = [each for each in leaving if each.is_working and not each.started]
        for plugin in started:
            self.order.remove(plugin)
        for plugin in (*by_hand, *started):
            assert plugin.description
            for finalizer in plugin.finalizers:
                try:
                    finalizer()
                except Breach:
                    pass  # Its worker has died, and left nothing to finalize.
                except PLUGIN_FAULTS as error:
                    errors.append(plugin.report([diagnose(error, "cleanup", PluginCleanupError)]))
            try:
                plugin.description.lifecycle.stop()
            except PluginError as error:
                errors.append(plugin.report(error.problems))
        for plugin in leaving:
            self.roster.release(plugin)
        if errors:
            failure = PluginCleanupError("\n".join(map(str, errors)))
            failure.problems = [problem for error in errors for problem in error.problems]
            raise failure

    def _start_dependencies(self, plugin: Plugin) -> list[Problem]:
        problems = []
        for name in plugin.metadata.dependencies:
            needed = self._find(name)
            if needed is None:
                problems.append(self._missing(name, self._chain))
            elif needed in self._chain:
                self._fail_cycle(self._chain[self._chain.index(needed) :])
            else:
                self.start(needed)
                if needed.load_error or not needed.started:
                    state = f"is skipped ({needed.skipped})" if needed.skipped else "failed"
                    cause = f"needs `{name}`, which {state}: {plugin.name} -> {_trail(needed)}."
                    problems.append(_unmet(cause, f"Get `{name}` running first."))
        return problems

    def _missing(self, name: str, chain: list[Plugin]) -> Problem:
        trail = " -> ".join([*(each.name for each in chain), name])
        near = closest(name, (each.name for each in self.roster.plugins if each not in chain))
        fix = (
            f"Did you mean `{near}`?" if near else "Install it, or add it to `load` in the config."
        )
        return _unmet(f"needs `{name}`, which is missing: {trail}.", fix)

    def _fail_cycle(self, members: list[Plugin]) -> None:
        cycle = " -> ".join(each.name for each in (*members, members[0]))
        problem = _unmet(f"is in a dependency cycle: {cycle}.", "Remove one of those dependencies.")
        for member in members:
            self.roster.fail(member, [problem])

    def _find(self, name: str) -> Plugin | None:
        """A dependency, imported now if it was waiting for one of its hooks."""
        found = self.roster.named(name)
        if not found:  # A lazy plugin's own name is unknown until it is imported.
            self.roster.describe([each for each in self.roster.plugins if not each.builtin])
        self.roster.describe(found[:1])
        return next(iter(self.roster.named(name)), None)

    def _start(self, plugin: Plugin) -> list[Problem]:
        assert plugin.description
        lifecycle = plugin.description.lifecycle
        settings = self.settings_of(plugin)
        if settings and not plugin.description.takes_settings:
            fix = f"Remove `[plugins.settings.{plugin.name}]`, or give the plugin a settings model."
            return [Problem("takes no settings.", fix, kind=SettingsError)]
        try:
            lifecycle.start(plugin.name, settings, self.host, self.roster.config.folder)
        except PluginError as error:
            return list(error.problems)
        self.order.append(plugin)
        self.roster.secrets.update(lifecycle.secrets)
        if problems := self._first_calls(plugin):
            self.order.remove(plugin)
            try:
                lifecycle.stop()
            except PluginError as error:
                problems += error.problems
        plugin.started = not problems
        return problems

    def _first_calls(self, plugin: Plugin) -> list[Problem]:
        """Probe the implementations that ask for it, and replay the calls of historic hooks."""
        contract = self.roster.contract
        problems: list[Problem] = []
        for implementation in plugin.implementations:
            if (spec := contract.specs.get(implementation.hook)) is None:
                continue
            asked = {*implementation.positional, *implementation.keywords, *implementation.optional}
            by_argument = spec.options.get("warn_on_impl_args") or {}
            for warning in (spec.options.get("warn_on_impl"), *map(by_argument.get, asked)):
                if warning:
                    file, _, line = implementation.place.rpartition(":")
                    warnings.warn_explicit(warning, type(warning), file, int(line or 0))
            earlier = [each[1:] for each in self.dispatcher.history if each[0] is spec]
            for arguments, callback in [({}, None)] if implementation.probed else earlier:
                call = Call(arguments)
                value = Guard(plugin, implementation, spec, contract.strict).answerer()(call)
                if error := call.outcomes()[0].error:
                    problems += error.problems
                elif callback and value is not None:
                    callback(value)
        return problems


def _unmet(cause: str, fix: str) -> Problem:
    return Problem(cause, fix, kind=PluginDependencyError)


def _trail(plugin: Plugin) -> str:
    """A failed plugin's name, followed by the chain that led to its failure."""
    problem = plugin.load_error.problems[0] if plugin.load_error else None
    if problem and problem.kind is PluginDependencyError:
        chain = problem.cause.rpartition(": ")[2].rstrip(".")
        return chain[max(chain.find(plugin.name), 0) :]
    return plugin.name
