"""Takes a plugin's steps under the deadline, and writes down what comes of each."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

from hookwright.host.errors import PLUGIN_FAULTS, PluginError
from hookwright.host.plugin import Plugin
from hookwright.host.problems import diagnose
from hookwright.host.secrets import masked
from hookwright.inspection.checking.job import Checked
from hookwright.inspection.checking.watch import PATIENT_SECONDS, Step, Watch
from hookwright.inspection.faults import Fault


class NotTried(Exception):
    """There is no sample for a step. That is no problem, but the report says so."""


class Ledger:
    def __init__(self, watch: Watch, seconds: float) -> None:
        self.seconds = seconds
        self.entries: dict[Plugin, Checked] = {}
        self.watch = watch
        self._loop = asyncio.new_event_loop()  # One for all, as plugins keep connections on it.

    def __getitem__(self, plugin: Plugin) -> Checked:
        if plugin not in self.entries:
            origin = "built-in" if plugin.builtin else plugin.origin
            self.entries[plugin] = Checked(name=plugin.name, origin=origin, builtin=plugin.builtin)
        return self.entries[plugin]

    def attempt(
        self, plugin: Plugin, during: str, action: Callable[[], Any], place: str = ""
    ) -> PluginError | None:
        """Run the action, awaiting it if need be. Records its failure, and returns that."""
        seconds = max(self.seconds, PATIENT_SECONDS) if plugin.builtin else self.seconds
        try:
            self.watch.begin(Step(f"{plugin.name} {plugin.candidate.reference}", during, seconds))
            if inspect.isawaitable(result := action()):
                self._loop.run_until_complete(result)
        except NotTried as reason:
            self.note(plugin, f"{during} was not tried: {reason}.")
        except (*PLUGIN_FAULTS, asyncio.CancelledError) as error:
            is_ours = isinstance(error, PluginError) and error.plugin in (None, plugin.name)
            worded = getattr(error, "problems", ()) if is_ours else ()
            failure = plugin.report(worded or [diagnose(error, during, place=place)])
            self.fail(plugin, failure)
            return failure
        return None

    def fail(self, plugin: Plugin, error: PluginError) -> None:
        problems = self[plugin].problems
        problems += [fault for fault in Fault.all_in(error) if fault not in problems]

    def note(self, plugin: Plugin, text: str) -> None:
        secrets = plugin.description.lifecycle.secrets if plugin.description else ()
        self[plugin].notes.append(masked(text, secrets))
