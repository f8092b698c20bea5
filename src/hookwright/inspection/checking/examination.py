"""The subprocess's work: import, start, call and stop each plugin, one step at a time."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from time import perf_counter

from hookwright.guardrail import Guardrail
from hookwright.host.errors import InputError, suggest
from hookwright.host.host import Host
from hookwright.host.plugin import Plugin
from hookwright.inspection.checking.calls import Caller
from hookwright.inspection.checking.entry_points import check_entry_points
from hookwright.inspection.checking.job import Job, Report
from hookwright.inspection.checking.ledger import Ledger
from hookwright.inspection.checking.project import Project, is_project
from hookwright.inspection.checking.samples import StandInModel
from hookwright.inspection.checking.targets import select
from hookwright.inspection.checking.watch import PATIENT_SECONDS, Step, Watch
from hookwright.inspection.faults import Fault
from hookwright.inspection.quiet import failures_unannounced
from hookwright.manager import PluginManager

_LEAST_SECONDS = 5  # A config's short `timeout` is meant for calls, and no import could keep it.
_SLOW_IMPORT_SECONDS = 0.25
_HOST_PACKAGES = ("hookwright", "hookwright_builtins", "packaging")


def examine(job: Job, watch: Watch, scratch: Path) -> Report:
    folder = Path(job.target).expanduser() if job.target else None
    if folder and folder.name == "pyproject.toml":
        folder = folder.parent
    project = Project(folder) if folder and is_project(folder) else None
    if project:
        project.lay_out(scratch)
    watch.begin(Step("", "making the host", job.timeout or PATIENT_SECONDS))
    host = job.make_host()
    watch.begin(Step("", "finding the plugins", PATIENT_SECONDS))
    ledger = Ledger(watch, job.timeout or max(host.timeout, _LEAST_SECONDS))
    with failures_unannounced(host):
        report = _Examination(job, host, ledger, project).run()
    watch.begin(Step("", "exiting, which waits for the plugins' threads,", ledger.seconds))
    return report


class _Examination:
    def __init__(self, job: Job, host: Host, ledger: Ledger, project: Project | None) -> None:
        self._job, self._host, self._ledger, self._project = job, host, ledger, project
        self._report = Report()
        self._visited: set[Plugin] = set()
        self._stand_in = StandInModel()
        if isinstance(host, PluginManager) and (job.model or not host.config.model):
            host.model = job.model or self._stand_in

    def run(self) -> Report:
        host, ledger = self._host, self._ledger
        subjects = self._subjects()
        company = self._company(subjects)
        host.roster.refuse_clashes()
        for plugin in subjects:
            self._start(plugin, self._job.settings)
        reported = [p for p in host.plugins if p in subjects or p in self._visited]
        for plugin in company:
            self._start(plugin)
        self._settle(reported)
        Caller(host, self._job, ledger).call_all([p for p in subjects if p.started])
        if self._project:
            check_entry_points(self._project, host, subjects, ledger, self._report)
        elif self._job.target is None:
            self._check_config()
        elif all(plugin.skipped for plugin in subjects):
            self._report.problems.append(Fault(cause=f"{self._job.target} holds no plugin."))
        for plugin in host.starter.order[::-1]:
            stop = partial(host.starter.stop_all, [plugin])
            ledger.attempt(plugin, "cleaning up", stop)
        self._report.plugins = [ledger[plugin] for plugin in reported if not plugin.skipped]
        return self._report

    def _subjects(self) -> list[Plugin]:
        host, target = self._host, self._job.target
        records = select(host, target, self._project)
        if records is not None:
            return [plugin for record in records for plugin in self._import(record)]
        assert target is not None
        self._import_outsiders()
        if not (named := host.roster.named(target)):
            advice = suggest(target, [plugin.name for plugin in host.plugins])
            raise InputError(f"`{target}` is no folder, file, module or plugin. {advice}")
        return named

    def _company(self, subjects: list[Plugin]) -> list[Plugin]:
        """The other plugins, where the target's work would load them: unreported, but watched."""
        has_model = isinstance(self._host, PluginManager) and self._host.config.model
        has_policy = any("policy_templates" in (plugin.hooks or ()) for plugin in subjects)
        return self._import_outsiders() if has_model or has_policy else []

    def _import_outsiders(self) -> list[Plugin]:
        outsiders = [record for record in self._host.plugins if not record.builtin]
        return [plugin for record in outsiders for plugin in self._import(record)]

    def _import(self, record: Plugin) -> list[Plugin]:
        describe = partial(self._host.roster.describe, [record])
        if record.description or not record.pending:
            return describe()
        before, started = _packages(), perf_counter()
        if error := self._ledger.attempt(record, "importing it", describe):
            record.load_error = error
            return [record]
        seconds, found = perf_counter() - started, describe()
        own = {*_HOST_PACKAGES, record.candidate.module.partition(".")[0]}
        for plugin in found:
            entry = self._ledger[plugin]
            entry.import_seconds, entry.imports = seconds, sorted(_packages() - before - own)
            is_eager = record.candidate.kind == "entry point" and record.candidate.hooks is None
            if is_eager and plugin.hooks and seconds > _SLOW_IMPORT_SECONDS:
                group = f"{self._host.project_name}.{min(plugin.hooks)}"
                advice = f"In a group such as `{group}`, only calls of that hook would."
                self._ledger.note(plugin, f"Every start of the host pays for its import. {advice}")
        return found

    def _start(self, plugin: Plugin, settings: dict[str, object] | None = None) -> None:
        """Dependencies go first, each in steps of its own, so that a crash names the right one."""
        is_due = plugin.pending and plugin not in self._visited
        self._visited.add(plugin)
        if not is_due:
            return
        for record in filter(None, map(self._host.find, plugin.metadata.dependencies)):
            for needed in self._import(record):
                self._start(needed)
        assert plugin.description
        self._stand_in.expect(plugin.description.needs.get("tagger", {}))
        plugin.settings = settings
        start = partial(self._host.starter.start, plugin)
        plugin.load_error = self._ledger.attempt(plugin, "starting it", start) or plugin.load_error

    def _settle(self, plugins: list[Plugin]) -> None:
        for plugin in plugins:
            self._ledger[plugin].hooks = sorted({each.hook for each in plugin.implementations})
            if plugin.load_error:
                self._ledger.fail(plugin, plugin.load_error)
            elif plugin.skipped:
                self._report.notes.append(f"Not checked: {plugin.name} ({plugin.skipped}).")

    def _check_config(self) -> None:
        """Raises for what the config names and no plugin supplies."""
        self._ledger.watch.begin(Step("", "checking the config", PATIENT_SECONDS))
        self._host.load_plugins()
        if all(plugin.builtin for plugin in self._host.plugins):
            advice = "To check a project or a file, give its path."
            self._report.notes.append(f"No plugin is installed or configured. {advice}")
        is_sound = not any(entry.problems for entry in self._ledger.entries.values())
        if is_sound and isinstance(self._host, PluginManager):
            Guardrail(self._host)
            if self._host.config.model:
                self._host.offers("models").pick(self._host.config.model.provider)


def _packages() -> set[str]:
    names = {name.partition(".")[0] for name in sys.modules}
    return {name for name in names - sys.stdlib_module_names if not name.startswith("_")}
