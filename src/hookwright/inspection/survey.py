"""What a host has loaded, as data that holds no secret setting."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from hookwright.host.discovery import Discovery
from hookwright.host.errors import PLUGIN_FAULTS, InputError, suggest
from hookwright.host.host import Host
from hookwright.host.metadata import canonical
from hookwright.host.plugin import Plugin
from hookwright.host.problems import shorten
from hookwright.host.schema import Data
from hookwright.inspection.faults import Fault
from hookwright.inspection.offerings import KIND_OF_HOOK, Offering, clashes, offerings
from hookwright.inspection.quiet import failures_unannounced
from hookwright.inspection.settings import settings_of, shown
from hookwright.manager import PluginManager


class Entry(Data):
    """One plugin. Besides the lifecycle's states, `status` may be `off` or `empty`."""

    name: str
    version: str = ""
    status: str
    note: str = ""
    origin: str
    builtin: bool
    optional: bool = False
    isolated: bool = False
    hooks: list[str]
    wraps: list[str] = Field(default_factory=list)
    contributes: list[Offering] = Field(default_factory=list)
    problems: list[Fault] = Field(default_factory=list)
    health: dict[str, Any] = Field(default_factory=dict)


class Survey(Data):
    version: Literal[1] = 1
    plugins: list[Entry]
    call_order: dict[str, list[str]]


class Details(Entry):
    file: str | None
    metadata: dict[str, Any]
    settings: dict[str, Any]
    call_order: dict[str, list[str]]


def survey(host: Host) -> Survey:
    """Every plugin, the lazy ones too, since only an import shows whether one is broken."""
    with failures_unannounced(host):
        host.load_plugins(lazy=False)
        entries = _entries(host, host.plugins)
    off = [
        Entry(name=name, status="off", origin="built-in", builtin=True, hooks=hooks.split())
        for name, (reference, hooks, _) in host.builtins.items()
        if all(plugin.candidate.reference != reference for plugin in host.plugins)
    ]
    return Survey(plugins=[*entries, *off], call_order=_call_order(host))


def details(host: Host, name: str) -> Details:
    with failures_unannounced(host):
        host.load_plugins(lazy=False)
        plugin = host.find(name)
        if plugin is None:
            return _switched_off(host, name)
        [entry] = _entries(host, [plugin])
    order = {hook: names for hook, names in _call_order(host).items() if plugin.name in names}
    return _detailed(entry, plugin, order)


def _entries(host: Host, plugins: list[Plugin]) -> list[Entry]:
    entries = {plugin: _entry(plugin) for plugin in plugins}
    # Another application's hooks may do anything, so only ours are called.
    for hook in KIND_OF_HOOK if isinstance(host, PluginManager) else ():
        if any(plugin.started and plugin.may_implement(hook) for plugin in plugins):
            _add_offerings(host, hook, entries)
    for plugin, entry in entries.items():
        _add_health(plugin, entry)
    return list(entries.values())


def _entry(plugin: Plugin) -> Entry:
    is_empty = plugin.skipped and plugin.successors is not None and plugin.description is None
    return Entry(
        name=plugin.name,
        version=plugin.version,
        status="empty" if is_empty else plugin.status.value,
        note=plugin.skipped,
        origin="built-in" if plugin.builtin else plugin.origin,
        builtin=plugin.builtin,
        optional=plugin.optional,
        isolated=plugin.isolated,
        hooks=sorted(plugin.hooks or ()),
        wraps=sorted({each.hook for each in plugin.implementations if each.is_wrapper}),
        problems=Fault.all_in(plugin.error) if plugin.error else [],
    )


def _add_offerings(host: Host, hook: str, entries: dict[Plugin, Entry]) -> None:
    outcomes = [each for each in getattr(host.hook, hook).outcomes() if each.source.started]
    for outcome in outcomes:
        if entry := entries.get(outcome.source):
            try:
                entry.contributes += [offering for offering, _ in offerings(hook, outcome)]
            except PLUGIN_FAULTS as error:
                entry.problems += Fault.all_in(outcome.source.blame(error, hook))
            if outcome.error:
                entry.problems += Fault.all_in(outcome.error)
    for plugin, clash in clashes(hook, outcomes):
        if plugin in entries:
            entries[plugin].problems += Fault.all_in(clash)


def _add_health(plugin: Plugin, entry: Entry) -> None:
    """The host's counts, and what a plugin with `get_health_status` says of itself."""
    own: Mapping[str, Any] = {}
    try:
        if plugin.started and hasattr(plugin.instance, "get_health_status"):
            own = shown(dict(plugin.instance.get_health_status()), plugin)
    except PLUGIN_FAULTS as error:
        entry.problems += Fault.all_in(plugin.blame(error, "get_health_status"))
    healthy = not entry.problems and own.get("healthy", True)
    entry.health = {**plugin.health(), **own, "healthy": healthy}
    if entry.problems:
        entry.status = "error"
    elif not healthy:
        entry.note = "reports that it is unhealthy"


def _call_order(host: Host) -> dict[str, list[str]]:
    order = {name: getattr(host.hook, name).call_order() for name in host.contract.specs}
    return {hook: names for hook, names in order.items() if names}


def _switched_off(host: Host, name: str) -> Details:
    """A built-in that is off is imported for its description, but not started."""
    if canonical(name) not in map(canonical, host.builtins):
        known = [*(plugin.name for plugin in host.plugins), *host.builtins]
        raise InputError(f"There is no plugin `{name}`. {suggest(name, known)}")
    candidate = Discovery(host.plugins_config, host.contract, host.builtins).reference(name)
    assert candidate
    plugin = host.roster.describe(host.roster.add([candidate]))[0]
    entry = _entry(plugin)
    entry.status, entry.note = "off", f'turn it on with `load = ["{plugin.name}"]` in the config'
    return _detailed(entry, plugin, {})


def _detailed(entry: Entry, plugin: Plugin, call_order: dict[str, list[str]]) -> Details:
    return Details(
        **dict(entry),
        file=shorten(str(plugin.file_path)) if plugin.file_path else None,
        metadata=shown(plugin.metadata.model_dump(), plugin),
        settings=shown(settings_of(plugin), plugin),
        call_order=call_order,
    )
