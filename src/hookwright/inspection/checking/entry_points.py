"""Entry points that were misspelt or forgotten. The host never sees them, so cannot complain."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from hookwright.host.description import Description
from hookwright.host.errors import PLUGIN_FAULTS, closest
from hookwright.host.host import Host
from hookwright.host.metadata import canonical
from hookwright.host.plugin import Plugin
from hookwright.host.problems import shorten
from hookwright.inspection.checking.job import Report
from hookwright.inspection.checking.ledger import Ledger
from hookwright.inspection.checking.project import Project
from hookwright.inspection.checking.watch import Step
from hookwright.inspection.faults import Fault


def check_entry_points(
    project: Project, host: Host, declared: list[Plugin], ledger: Ledger, report: Report
) -> None:
    group = host.project_name
    table = f"`[project.entry-points.{group}]`"
    found = list(_misspelt(project, group))
    # Behind either of those faults, a plugin would count as forgotten too.
    if not (found or any(plugin.load_error for plugin in declared)):
        for reference in _unreached(project, host, declared, ledger):
            name = canonical(re.split(r"[.:]", reference)[-1])
            cause = f"no entry point leads to the plugin `{reference}`, so it would never load."
            found.append((cause, f'Add `{name} = "{reference}"` under {table}.'))
    if not (declared or found):
        cause = f"there is no entry point for {group}."
        found.append((cause, f'Add `NAME = "package.module"` under {table}.'))
    place = shorten(str(project.file))
    report.problems += [Fault(place=place, cause=cause, fix=fix) for cause, fix in found]
    if not found:
        report.notes += _installation(project, group)


def _misspelt(project: Project, group: str) -> Iterator[tuple[str, str]]:
    for name in project.unquoted:
        yield f"the group `{name}` needs quotes.", f'Write `[project.entry-points."{name}"]`.'
    for key in sorted(project.table.keys() - {"entry-points"}):
        if closest(key, ["entry-points"]):
            yield f"unknown table `project.{key}`.", "Did you mean `project.entry-points`?"
    for name in sorted({entry[0] for entry in project.entries}):
        head, dot, hook = name.partition(".")
        if head != group and (closest(head, [group]) or head.lower().startswith(group)):
            cause = f"nothing reads the entry-point group `{name}`."
            yield cause, f"Did you mean `{group}{dot}{hook}`?"


def _unreached(
    project: Project, host: Host, declared: list[Plugin], ledger: Ledger
) -> Iterator[str]:
    """References to the project's plugins that no entry point gave."""
    reached = {(p.description.file, p.description.qualname) for p in declared if p.description}
    places = {each.place for plugin in declared for each in plugin.implementations}
    bases = {base for plugin in declared for base in type(plugin.instance).__mro__}
    for module in project.likely_modules():
        found: list[Description] = []
        with suppress(*PLUGIN_FAULTS):  # No host imports it, so it is free to be broken.
            ledger.watch.begin(Step(module, "searching it for plugins", ledger.seconds))
            found = host.contract.describe(import_module(module), module)
        for each in found:
            if each.qualname.startswith("<"):  # An instance, or a class that a function made.
                continue
            if each.qualname:
                is_in_use = type(each.instance) in bases
            else:  # A package may have imported these functions.
                is_in_use = bool(places) and {i.place for i in each.implementations} <= places
            is_plugin = each.implementations or each.is_service
            if is_plugin and not is_in_use and (each.file, each.qualname) not in reached:
                reached.add((each.file, each.qualname))
                yield f"{module}:{each.qualname}" if each.qualname else module


def _installation(project: Project, group: str) -> Iterator[str]:
    folder = shorten(str(project.file.parent))
    is_bare = folder != "." and not Path(folder).is_absolute()
    command = f"`pip install -e {'./' * is_bare}{folder}`"
    if project.installed is None:
        yield f"{project.name} is not installed. To put it to use, run {command}."
    elif any(entry[0].startswith(group) for entry in project.installed ^ project.entries):
        yield f"The installed {project.name} has other entry points. Run {command} again."
