"""A guard stands between pluggy and a plugin: it calls, checks the result and attributes faults."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from operator import itemgetter
from time import perf_counter
from typing import Any

from hookwright.host.copying import private_copy
from hookwright.host.description import Implementation
from hookwright.host.errors import PLUGIN_FAULTS
from hookwright.host.lifecycle import PluginStatus
from hookwright.host.outcomes import Call
from hookwright.host.plugin import Plugin
from hookwright.host.problems import Breach
from hookwright.host.returns import REFUSED
from hookwright.host.specs import Spec

_ACTIVE = PluginStatus.ACTIVE


class Guard:
    def __init__(
        self, plugin: Plugin, implementation: Implementation, spec: Spec, strict: bool
    ) -> None:
        assert plugin.description
        self.plugin = plugin
        self.implementation = implementation
        self.spec = spec
        self.lifecycle = plugin.description.lifecycle
        self.usage = plugin.usage
        self.strict = strict
        self.invoke = _invoker(implementation, spec, copy=strict and not plugin.isolated)
        self.plain_type = spec.plain_type

    def answerer(self) -> Callable[[Call], Any]:
        """The function that pluggy calls for a sync hook. Every call pays for each line here."""
        plugin, lifecycle, usage = self.plugin, self.lifecycle, self.usage
        invoke, plain_type = self.invoke, self.plain_type

        def answer(call: Call) -> Any:
            started = perf_counter()
            try:
                if lifecycle.status is not _ACTIVE:
                    raise self.inactive()
                value = invoke(call.arguments)
                if type(value) is not plain_type:
                    self.verify(value)
            except PLUGIN_FAULTS as error:
                return self.fail(call, error, started)
            seconds = perf_counter() - started
            usage.calls += 1
            usage.seconds += seconds
            call.answers.append((plugin, value, None, seconds))
            return value

        return answer

    def verify(self, value: object) -> None:
        if value is None and not self.strict:
            return
        if complaint := self.spec.check(value):
            if inspect.iscoroutine(value):
                value.close()
            fix = "Return what the hook specifies." + " Is `return` missing?" * (value is None)
            cause = f"returned{',' * complaint.startswith('at ')} {complaint}"
            raise Breach(cause, "" if REFUSED in complaint else fix)

    def inactive(self) -> Breach:
        cause = f"was not called, as the plugin is {self.lifecycle.status}."
        return Breach(cause, "Activate, reload or unregister it.")

    def fail(self, call: Call, error: BaseException, started: float) -> None:
        seconds = perf_counter() - started
        self.usage.add(seconds)
        failure = self.plugin.blame(error, self.spec.name, place=self.implementation.place)
        if self.spec.only_warns:
            self.plugin.warn_once(failure, (self.spec.name, type(error)))
        call.fail(self.plugin, failure, seconds)


def _invoker(
    implementation: Implementation, spec: Spec, *, copy: bool
) -> Callable[[dict[str, Any]], Any]:
    """A function that calls the implementation with just the arguments that it asks for."""
    function, positional = implementation.function, implementation.positional
    keywords = {*implementation.keywords, *implementation.optional} & set(spec.parameters)
    if implementation.takes_any or keywords:
        pick = private_copy if copy else lambda value: value

        def invoke(given: dict[str, Any]) -> Any:
            wanted = given.keys() - positional if implementation.takes_any else keywords
            by_name = {name: pick(value) for name, value in given.items() if name in wanted}
            return function(*[pick(given[name]) for name in positional], **by_name)

        return invoke
    if not positional:
        return lambda given: function()
    if copy:
        return lambda given: function(*[private_copy(given[name]) for name in positional])
    if len(positional) == 1:
        (only,) = positional
        return lambda given: function(given[only])
    values = itemgetter(*positional)
    return lambda given: function(*values(given))
