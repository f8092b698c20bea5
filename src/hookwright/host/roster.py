"""The plugins of a host in call order, and how candidates become described, checked plugins."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from hookwright.host.candidates import Candidate
from hookwright.host.checks import check, contributes_nothing
from hookwright.host.config import PluginsConfig
from hookwright.host.contract import Contract
from hookwright.host.description import Description
from hookwright.host.errors import PluginRegistrationError, quoted, warn
from hookwright.host.importing import Importer
from hookwright.host.metadata import canonical
from hookwright.host.plugin import Plugin, Source
from hookwright.host.problems import Problem
from hookwright.host.secrets import secrets_in

SLOW_IMPORT_SECONDS = 3


class Roster:
    def __init__(self, contract: Contract, config: PluginsConfig, builtins: Iterable[str]) -> None:
        self.builtin_names = list(builtins)
        self.contract = contract
        self.config = config
        self.plugins: list[Plugin] = []  # Replaced, never changed, so readers need no lock.
        self.importer = Importer(contract)
        self._users: Counter[Source | None] = Counter()
        self._users_lock = threading.Lock()  # The last call out may release, on any thread.
        self.secrets = set(
            secrets_in([*config.settings.values()])
        )  # One plugin's error may quote another's.
        self._added: set[tuple[str, str]] = set()
        self.disabled = self._keys(config.disable)
        self._optional = self._keys(config.optional)
        self._isolate = self._keys(config.isolate)

    def key(self, name: str) -> str:
        """A name from the config, in the form of `Plugin.names`. A file's path is a name too."""
        file, dot_py, attribute = name.partition(".py")
        if dot_py and attribute[:1] in ("", ":"):
            name = f"{(self.config.folder / Path(file + dot_py).expanduser()).resolve()}{attribute}"
        return canonical(name)

    def _keys(self, names: Iterable[str]) -> set[str]:
        return set(map(self.key, names))

    def add(self, candidates: Iterable[Candidate], *, first: bool = False) -> list[Plugin]:
        """Give each candidate a record, unless it has had one."""
        added = []
        for candidate in candidates:
            key = (canonical(candidate.name), candidate.reference)
            if key not in self._added:
                self._added.add(key)
                added.append(self.record(candidate))
        self.plugins = [*added, *self.plugins] if first else [*self.plugins, *added]
        return added

    def record(self, candidate: Candidate, description: Description | None = None) -> Plugin:
        own_name = description and description.names_itself and not candidate.renamed
        name = description.metadata.name if description and own_name else candidate.name
        plugin = Plugin(name, candidate, description, hooks=candidate.hooks, secrets=self.secrets)
        if self._optional or self._isolate or self.disabled:
            names = plugin.names
            plugin.optional = not names.isdisjoint(self._optional)
            plugin.isolated = not candidate.names.isdisjoint(self._isolate)
            plugin.skipped = "" if names.isdisjoint(self.disabled) else "disabled in the config"
        return plugin

    def admit(self, target: object, name: str | None) -> Plugin:
        """The checked record of an object that the application hands over. Raises for a fault."""
        default = getattr(target, "__name__", None) or type(target).__name__
        if name is None and self.named(default):  # pluggy tells unnamed instances apart too.
            default = default if hasattr(target, "__name__") else f"{default}-{id(target):x}"
        found = self.contract.describe(target, name or default)
        if len(found) > 1:
            names = quoted(each.metadata.name for each in found)
            raise PluginRegistrationError(f"{default} holds the plugins {names}. Register each.")
        description = found[0] if found else Description.bare(target, name or default)
        # An application may register a plugin that has no hooks, as pluggy allows.
        description.is_service = description.is_service or not self.contract.strict
        plugin = self.record(Candidate(name or default, "object", renamed=bool(name)), description)
        problems = self.check(plugin)
        for other in self.plugins:
            if other.instance is description.instance is not None:
                problems.append(Problem(f"is already registered, as `{other.name}`."))
            elif canonical(other.name) == canonical(plugin.name) and _holds_its_name(other):
                cause = f"its name is taken by {other.origin}."
                problems.append(Problem(cause, "Give another `name`, or unregister that plugin."))
        if plugin.isolated:
            fix = "Name its module or file in the config instead."
            problems.append(Problem("is an object of this process, and cannot be isolated.", fix))
        if problems:
            raise plugin.report(problems)
        return plugin

    def remove(self, plugins: Collection[Plugin]) -> None:
        self.plugins = [plugin for plugin in self.plugins if plugin not in plugins]

    def dependents(self, plugins: Collection[Plugin]) -> list[Plugin]:
        """The other plugins that need any of these, directly or not."""
        names = {name for plugin in plugins for name in plugin.names}
        direct = [
            other
            for other in self.plugins
            if other not in plugins
            and other.description
            and not names.isdisjoint(map(canonical, other.metadata.dependencies))
        ]
        return direct and direct + self.dependents([*plugins, *direct])

    def named(self, name: str) -> list[Plugin]:
        """Those with that name or, failing that, alias. Outside plugins come before built-ins."""
        key = self.key(name)
        found = [plugin for plugin in self.plugins if canonical(plugin.name) == key]
        found = found or [plugin for plugin in self.plugins if key in plugin.names]
        return sorted(found, key=lambda plugin: (bool(plugin.skipped), plugin.builtin))

    def describe(self, plugins: Iterable[Plugin]) -> list[Plugin]:
        """Import those that need it. Each gives way to the plugins that were found in it."""
        found: list[Plugin] = []
        seen = {_identity(plugin): plugin for plugin in self.plugins if plugin.description}
        for plugin in plugins:
            # An import may call a hook, which imports others: so keep the list true at each step.
            if plugin.pending and plugin.description is None and plugin.successors is None:
                new = [each for each in self._import(plugin) if self._is_first(each, seen)]
                place = self.plugins.index(plugin)
                self.plugins = [*self.plugins[:place], *new, *self.plugins[place + 1 :]]
                plugin.successors = new
            found += [plugin] if plugin.successors is None else plugin.successors
        return found

    def check(self, plugin: Plugin) -> list[Problem]:
        """The described plugin's problems. Also settles which hooks it bears on."""
        assert plugin.description
        hooks = frozenset(each.hook for each in plugin.implementations)
        problems = check(plugin.description, self.contract, plugin.candidate.hooks)
        if plugin.isolated:
            from hookwright.host.isolation import cannot_cross

            problems += cannot_cross(plugin.description)
        meant_more = plugin.description.problems or not hooks <= self.contract.specs.keys()
        if not problems or (hooks and not meant_more):
            plugin.hooks = hooks
        elif plugin.hooks:
            plugin.hooks |= hooks
        return problems

    def fail(self, plugin: Plugin, problems: list[Problem]) -> None:
        plugin.load_error = plugin.report(problems)

    def refuse_clashes(self, among: Collection[Plugin] | None = None) -> list[Plugin]:
        """Fail the plugins that share their name with another: all of them, or only those given."""
        claims = defaultdict(list)
        for plugin in filter(_holds_its_name, self.plugins):
            claims[canonical(plugin.name)].append(plugin)
        refused = []
        for rivals in (each for each in claims.values() if len(each) > 1):
            for plugin in rivals:
                if not plugin.load_error and (among is None or plugin in among):
                    self.fail(plugin, [_clash(rivals)])
                    refused.append(plugin)
        return refused

    def _import(self, waiting: Plugin) -> list[Plugin]:
        candidate = waiting.candidate
        if candidate.problem:
            self.fail(waiting, [candidate.problem])
            return [waiting]
        source, descriptions = self._open(waiting)
        if not descriptions:
            self._lodge(waiting, source)
            if candidate.may_be_empty:
                waiting.skipped = "holds no plugin"
            else:
                self.fail(waiting, [contributes_nothing(self.contract)])
            return [waiting]
        plugins = []
        for description in descriptions:
            if len(descriptions) > 1:
                description.names_itself = True  # The contract has told them apart.
            plugin = self.record(candidate, description)
            if len(descriptions) > 1 and candidate.renamed:
                plugin.name = f"{candidate.name}.{description.metadata.name}"
            self._lodge(plugin, source)
            plugins.append(plugin)
            if not plugin.skipped and (problems := self.check(plugin)):
                self.fail(plugin, problems)
        return plugins

    def _open(self, waiting: Plugin) -> tuple[Source, list[Description]]:
        source: Source = self.importer
        if waiting.isolated:
            from hookwright.host.isolation import IsolatedSource

            source = IsolatedSource(self.contract, self.config)
        notice = threading.Timer(
            min(SLOW_IMPORT_SECONDS, self.config.timeout),
            lambda: warn(
                f"{waiting.name} ({waiting.origin}): still waiting for its import to end."
            ),
        )
        notice.daemon = True
        waiting.loading = True
        try:
            if not waiting.builtin:
                notice.start()
            return source, source.describe(replace(waiting.candidate, distribution=None))
        except BaseException:
            if waiting.isolated:
                source.close()
            raise
        finally:
            notice.cancel()
            waiting.loading = False

    def _is_first(self, plugin: Plugin, seen: dict[object, Plugin]) -> bool:
        """One class reached by two routes, such as a pattern and a reference, loads once."""
        first = seen.setdefault(_identity(plugin), plugin)
        if first is not plugin:
            first.candidate.aliases |= plugin.candidate.names
            first.optional = first.optional or plugin.optional
            if plugin.isolated and not first.isolated:
                cause = f"should be isolated, but is also loaded as {first.origin}."
                self.fail(first, [Problem(cause, "Load it by one route only.")])
            self.release(plugin)
        return first is plugin

    def release(self, plugin: Plugin) -> None:
        """Close the plugin's source if no other plugin lives in it."""
        source, plugin.source = plugin.source, None
        with self._users_lock:
            self._users[source] -= 1
            is_last = self._users[source] <= 0
            if is_last:
                del self._users[source]
        if source and is_last:
            source.close()

    def _lodge(self, plugin: Plugin, source: Source) -> None:
        plugin.source = source
        with self._users_lock:
            self._users[source] += 1


def _identity(plugin: Plugin) -> object:
    description = plugin.description
    is_apart = plugin.candidate.renamed or plugin.skipped or plugin.candidate.kind == "object"
    if description and description.file and not is_apart:
        return description.file, description.qualname
    return plugin


def _holds_its_name(plugin: Plugin) -> bool:
    """A default built-in does not: a file called `email.py` must not stop e-mail detection."""
    return not (plugin.skipped or (plugin.builtin and plugin.candidate.hooks))


def _clash(rivals: list[Plugin]) -> Problem:
    origins = " and ".join(plugin.origin for plugin in rivals)
    cause = f"the name `{rivals[0].name}` is claimed by {origins}."
    choice = rivals[-1].candidate.reference
    return Problem(cause, f'Rename one, or choose in the config: `disable = ["{choice}"]`.')
