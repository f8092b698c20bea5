"""The report of `check`, as text."""

from collections.abc import Iterator

from hookwright.cli.plugins.layout import columns, counted, wrapped
from hookwright.cli.plugins.views import offering_cells
from hookwright.inspection.checking import Checked, Report
from hookwright.inspection.faults import Fault


def check_view(report: Report) -> Iterator[str]:
    """Built-ins that passed are only counted, unless one was the target."""
    shown = [each for each in report.plugins if each.problems or not each.builtin]
    shown = report.plugins if len(report.plugins) == 1 else shown
    for plugin in shown:
        yield from _plugin(plugin)
        yield ""
    yield from columns([*_faults(report.problems), *(("note", note) for note in report.notes)])
    if report.problems or report.notes:
        yield ""
    checked = counted(len(shown), "plugin")
    if hidden := len(report.plugins) - len(shown):
        checked += f" and {counted(hidden, 'built-in')}"
    problems = len(report.all_problems())
    yield f"Checked {checked}: {counted(problems, 'problem') if problems else 'no problems'}."


def _plugin(plugin: Checked) -> Iterator[str]:
    yield from wrapped(f"{plugin.name}: {'FAILED' if plugin.problems else 'ok'}")
    facts = [("origin", plugin.origin), ("hooks", ", ".join(plugin.hooks))]
    for kind, name, remark in map(offering_cells, plugin.contributes):
        facts.append((kind, f"{name} ({remark})" if remark else name))
    if plugin.import_seconds is not None:
        packages = f", with {', '.join(plugin.imports)}" if plugin.imports else ""
        facts.append(("import", f"{plugin.import_seconds * 1000:.0f} ms{packages}"))
    facts += _faults(plugin.problems)
    facts += [("note", note) for note in plugin.notes]
    yield from columns((fact for fact in facts if fact[1]), "  ")


def _faults(faults: list[Fault]) -> list[tuple[str, str]]:
    rows = ((("problem", fault.headline()), ("fix", fault.fix)) for fault in faults)
    return [row for pair in rows for row in pair if row[1]]
