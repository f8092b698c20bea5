"""Calls each hook of each plugin by itself, so that no fault can be laid at the wrong door."""

from __future__ import annotations

from collections.abc import Awaitable, Iterator
from functools import partial
from typing import Any

from hookwright.host.dispatcher import Dispatcher
from hookwright.host.errors import quoted
from hookwright.host.hooks import AsyncHook, Hook
from hookwright.host.host import Host
from hookwright.host.outcomes import Outcome
from hookwright.host.plugin import Plugin
from hookwright.host.specs import Spec
from hookwright.inspection.checking import samples
from hookwright.inspection.checking.exercises import EXERCISES
from hookwright.inspection.checking.job import Job
from hookwright.inspection.checking.ledger import Ledger
from hookwright.inspection.offerings import clashes, offerings
from hookwright.manager import PluginManager


class Caller:
    def __init__(self, host: Host, job: Job, ledger: Ledger) -> None:
        self._host, self._job, self._ledger = host, job, ledger
        self._manager = host if isinstance(host, PluginManager) else None
        self._offered: dict[str, list[Outcome[Any]]] = {hook: [] for hook in EXERCISES}
        self._inner: list[Plugin] = []
        if self._manager:
            self._inner = [host.roster.admit(samples.Answers(), "(sample answers)")]
            host.starter.start(self._inner[0])

    def call_all(self, plugins: list[Plugin]) -> None:
        for plugin in plugins:
            for hook in sorted(plugin.hooks or ()):
                if spec := self._host.contract.specs.get(hook):  # Or else it is an `optionalhook`.
                    self._call(plugin, spec)
        for hook, outcomes in self._offered.items():
            for outcome in outcomes:
                self._exercise(hook, outcome)
            usable = [each for each in outcomes if not self._ledger[each.source].problems]
            for plugin, clash in clashes(hook, usable):
                self._ledger.fail(plugin, clash)

    def _call(self, plugin: Plugin, spec: Spec) -> None:
        own = [each for each in plugin.implementations if each.hook == spec.name]
        inner = self._inner if any(each.is_wrapper for each in own) else []
        timeout = self._job.timeout or self._host.timeout
        dispatcher = Dispatcher(self._host.contract, timeout, lambda hook: [plugin, *inner])
        hook: Any = (AsyncHook if spec.is_async else Hook)(spec, dispatcher)
        asked = {name for each in own for name in (*each.positional, *each.keywords)}
        for label, arguments in self._samples(spec):
            if missing := asked - arguments.keys() | self._unknown_fields(plugin, arguments):
                reason = f"there is no sample for {quoted(sorted(missing))}"
                self._ledger.note(plugin, f"`{spec.name}` was not tried: {reason}.")
                return
            questions = self._questions_to_stand_in()
            call = partial(self._ask, plugin, hook, arguments)
            if self._ledger.attempt(plugin, f"`{spec.name}`", call, own[0].place):
                if label:
                    self._ledger.note(plugin, f"`{spec.name}` failed on {label}.")
                self._note_stand_in(plugin, questions)
                return

    def _ask(self, plugin: Plugin, hook: Any, arguments: dict[str, Any]) -> Awaitable[None] | None:
        def read(outcomes: list[Outcome[Any]]) -> None:
            for outcome in outcomes:
                if outcome.error:
                    raise outcome.error
                if self._manager and outcome.source is plugin and hook.name in self._offered:
                    self._offered[hook.name].append(outcome)

        async def read_async() -> None:
            read(await hook.outcomes(**arguments))

        if hook.spec.is_async:
            return read_async()
        read(hook.outcomes(**arguments))
        return None

    def _exercise(self, hook: str, outcome: Outcome[Any]) -> None:
        assert self._manager
        plugin, items = outcome.source, list[Any]()
        place = next(each.place for each in plugin.implementations if each.hook == hook)
        read = partial(items.extend, offerings(hook, outcome))
        self._ledger.attempt(plugin, f"reading what `{hook}` gave", read, place)
        for offering, item in items:
            self._ledger[plugin].contributes.append(offering)
            if not plugin.builtin:  # Ours have tests, and would load models and open databases.
                during = f"{offering.kind.replace('-', ' ')} `{offering.name}`"
                exercise = partial(EXERCISES[hook], offering.name, item, self._manager)
                questions = self._questions_to_stand_in()
                if self._ledger.attempt(plugin, during, exercise, place):
                    self._note_stand_in(plugin, questions)

    def _samples(self, spec: Spec) -> Iterator[tuple[str, dict[str, Any]]]:
        if self._manager and spec.name not in self._job.samples:
            yield from samples.calls(spec.name)
        else:
            yield "", spec.defaults | dict(self._job.samples.get(spec.name, {}))

    def _unknown_fields(self, plugin: Plugin, arguments: dict[str, Any]) -> set[str]:
        """The fields that a tagger declares and the sample responses do not have."""
        assert plugin.description
        fields = plugin.description.needs.get("tagger", {}).get("fields", ())
        responses = arguments.get("responses", ())
        return {name for name in fields for each in responses if each.read(name) is None}

    def _questions_to_stand_in(self) -> int:
        is_in_use = self._manager and not self._manager.config.model
        model = self._manager.model if self._manager and is_in_use else None
        return len(model.prompts) if isinstance(model, samples.StandInModel) else 0

    def _note_stand_in(self, plugin: Plugin, questions_before: int) -> None:
        if self._questions_to_stand_in() > questions_before:
            advice = "To try it with a real one, add a [model] table to the config."
            self._ledger.note(plugin, f"It asked a stand-in model, which has one reply. {advice}")
