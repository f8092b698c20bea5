"""The reports of `list` and `info`, as text."""

import json
from collections.abc import Iterable, Iterator

from hookwright.cli.plugins.layout import columns, counted, section, wrapped
from hookwright.inspection.faults import Fault
from hookwright.inspection.offerings import Offering
from hookwright.inspection.survey import Details, Entry, Survey

_ENGINES = {"re2": "RE2", "re": "falls back to `re`", "code": "its own code"}
_SHOWN_ELSEWHERE = {"name", "version", "description", "config_schema", "default_config"}
_HOST_HEALTH = {"name", "version", "status", "calls", "failures", "seconds", "error", "config"}


def list_view(survey: Survey) -> Iterator[str]:
    def is_routine(entry: Entry) -> bool:
        return entry.builtin and entry.status in ("active", "off") and not entry.note

    rows = [each for each in survey.plugins if not is_routine(each)]
    if rows:
        yield from columns([("PLUGIN", "STATUS", "HOOKS", "ORIGIN"), *map(_row, rows)])
    else:
        yield "No plugins have been added."
    routine = [each for each in survey.plugins if is_routine(each)]
    on = [each.name for each in routine if each.status == "active"]
    off = [each.name for each in routine if each.status == "off"]
    states = [("active", on), ("off", off)]
    lines = columns(((state, ", ".join(names)) for state, names in states if names), "  ")
    yield from section("Built-ins" + " (`load` in the config turns one on)" * bool(off), lines)
    order = ((hook, ", ".join(names)) for hook, names in survey.call_order.items())
    yield from section("Call order", columns(order, "  "))
    failed = [each for each in survey.plugins if each.problems]
    lines = (line for each in failed for line in _fault_lines(each.problems, each.name))
    yield from section(f"{counted(len(failed), 'plugin')} failed", lines)


def info_view(plugin: Details) -> Iterator[str]:
    yield f"{plugin.name} {plugin.version}".strip()
    if description := plugin.metadata.get("description"):
        yield from wrapped(description)
    facts = {
        "status": "; ".join([plugin.status, *_remarks(plugin)]),
        "origin": plugin.origin,
        "file": plugin.file if plugin.file and plugin.file not in plugin.origin else "",
        "hooks": _hooks(plugin),
        **{key: value for key, value in plugin.metadata.items() if key not in _SHOWN_ELSEWHERE},
    }
    yield ""
    yield from columns((key, _plain(value)) for key, value in facts.items() if value)
    yield from section("Settings", _assignments(plugin.settings.items()))
    yield from section("Contributes", columns(map(offering_cells, plugin.contributes), "  "))
    places = (
        (hook, f"{names.index(plugin.name) + 1} of {len(names)}")
        for hook, names in plugin.call_order.items()
    )
    yield from section("Call order", columns(places, "  "))
    health = (item for item in plugin.health.items() if item[0] not in _HOST_HEALTH)
    yield from section("Health", _assignments(health) if plugin.status == "active" else ())
    yield from section("Problems", _fault_lines(plugin.problems, plugin.name))


def _fault_lines(faults: Iterable[Fault], plugin: str) -> Iterator[str]:
    for fault in faults:
        yield from wrapped(fault.headline(plugin), "  ", "    ")
        if fault.fix:
            yield from wrapped(fault.fix, "    ")


def _row(entry: Entry) -> tuple[str, ...]:
    origin = entry.origin.removeprefix("entry point ").removeprefix("file ")
    remarks = f" ({'; '.join(_remarks(entry))})" if _remarks(entry) else ""
    return entry.name, entry.status, _hooks(entry) or "-", origin + remarks


def _remarks(entry: Entry) -> list[str]:
    return list(
        filter(None, [entry.note, "optional" * entry.optional, "isolated" * entry.isolated])
    )


def _hooks(entry: Entry) -> str:
    return ", ".join(f"wraps {hook}" if hook in entry.wraps else hook for hook in entry.hooks)


def offering_cells(offering: Offering) -> tuple[str, ...]:
    engine = _ENGINES.get(offering.engine or "")
    return offering.kind, offering.name, ", ".join(filter(None, [offering.tag, engine]))


def _assignments(items: Iterable[tuple[str, object]]) -> Iterator[str]:
    for key, value in items:
        yield from wrapped(json.dumps(value, ensure_ascii=False), f"  {key} = ", "    ")


def _plain(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
