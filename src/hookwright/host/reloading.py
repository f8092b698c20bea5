"""Replacing plugins with a fresh import of their source, or leaving all as it was."""

import sys
from types import ModuleType

from hookwright.host.errors import PluginError, warn
from hookwright.host.importing import Importer, drop_bytecode, forget
from hookwright.host.plugin import Plugin
from hookwright.host.problems import Problem
from hookwright.host.roster import Roster
from hookwright.host.starter import Starter


def reload(plugin: Plugin, roster: Roster, starter: Starter) -> list[Plugin]:
    """Start the new versions in the old ones' places, and return the old, still to be stopped."""
    old = _affected(plugin, roster)
    for each in old:
        if each.candidate.kind == "object":
            cause = "was registered as an object, so it has no source to reload."
            raise each.report([Problem(cause, "Unregister it, and register a new one.")])
    before = roster.plugins
    forgotten: dict[str, ModuleType] = {}
    waiting: dict[int, Plugin] = {}
    for each in old:
        if id(each.candidate) not in waiting:
            waiting[id(each.candidate)] = roster.record(each.candidate)
        if not (each.candidate.path or each.builtin):
            forgotten |= {} if each.isolated else forget(each.candidate.module)
            if each.file_path:
                drop_bytecode(each.file_path)
    swapped = (waiting[id(each.candidate)] if each in old else each for each in before)
    roster.plugins = list(dict.fromkeys(swapped))
    roster.importer = Importer(roster.contract)
    try:
        new = roster.describe(waiting.values())
        _start(new, old, roster, starter)
    except BaseException:
        abandoned = [each for each in roster.plugins if _is_from(each, old)]
        roster.plugins = _restored(before, roster.plugins, abandoned, old)
        sys.modules.update(forgotten)
        try:
            starter.stop_all(abandoned)
        except PluginError as error:
            warn(error)
        raise
    return old


def _affected(plugin: Plugin, roster: Roster) -> list[Plugin]:
    found = [plugin]
    while True:
        related = [*found, *roster.dependents(found)]
        wider = [each for each in roster.plugins if _is_from(each, related)]
        if len(wider) == len(found):
            return wider
        found = wider


def _is_from(plugin: Plugin, others: list[Plugin]) -> bool:
    return any(plugin.candidate is other.candidate for other in others)


def _restored(
    before: list[Plugin], now: list[Plugin], abandoned: list[Plugin], old: list[Plugin]
) -> list[Plugin]:
    """The old order, keeping any lazy plugin that was imported along the way."""
    places = {id(each.candidate): place for place, each in enumerate(before)}
    kept = [each for each in now if each not in abandoned]
    return sorted([*kept, *old], key=lambda each: places.get(id(each.candidate), -1))


def _start(new: list[Plugin], old: list[Plugin], roster: Roster, starter: Starter) -> None:
    serving = [each for each in old if each.started and not each.load_error]
    roster.refuse_clashes(among=new)
    for plugin in new:
        starter.start(plugin)
    failures = [plugin.load_error for plugin in new if plugin.load_error]
    if serving and not (failures or any(plugin.started for plugin in new)):
        # A file that an editor has just emptied must not switch a gate off.
        problem = Problem("its source holds no plugin now.", "To remove it, unregister it.")
        failures = [serving[0].report([problem])]
    if failures:
        state = "the old version is still serving" if serving else "the plugin is still failing"
        error = type(failures[0])("\n".join([f"The reload failed; {state}.", *map(str, failures)]))
        error.plugin, error.problems = failures[0].plugin, failures[0].problems
        raise error
    usage = {each.name: each.usage for each in old}
    for plugin in new:
        plugin.usage = usage.get(plugin.name, plugin.usage)
