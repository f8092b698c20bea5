"""What came of a hook call, plugin by plugin."""

from __future__ import annotations

from typing import Any, Generic, NamedTuple, TypeVar

from hookwright.host.errors import PluginCallError, PluginError
from hookwright.host.plugin import Plugin

T = TypeVar("T")


class Outcome(NamedTuple, Generic[T]):
    source: Plugin
    value: T | None
    error: PluginError | None
    seconds: float

    @property
    def plugin(self) -> str:
        return self.source.name

    @property
    def blocks(self) -> bool:
        """It failed, and the config does not list the plugin as optional."""
        return self.error is not None and not self.source.optional


class Call:
    """One call of one hook. pluggy hands it to each guard, which writes down its answer."""

    __slots__ = ("answers", "arguments", "failed", "result")
    result: Any

    def __init__(self, arguments: dict[str, Any]) -> None:
        self.arguments = arguments
        # Plain tuples of an Outcome's fields, since most calls never look at them.
        self.answers: list[tuple[Plugin, Any, PluginError | None, float]] = []
        self.failed = False

    def fail(self, plugin: Plugin, error: PluginError, seconds: float = 0.0) -> None:
        self.answers.append((plugin, None, error, seconds))
        self.failed = self.failed or not plugin.optional

    def outcomes(self) -> list[Outcome[Any]]:
        return [Outcome(*answer) for answer in self.answers]

    def error(self, hook: str, results: object) -> PluginCallError:
        failures = [outcome for outcome in self.outcomes() if outcome.blocks]
        count = "1 plugin" if len(failures) == 1 else f"{len(failures)} plugins"
        lines = [f"{count} failed in `{hook}`:", *(str(each.error) for each in failures)]
        error = PluginCallError("\n".join(lines))
        error.failures, error.results = failures, results
        error.__cause__ = failures[0].error
        return error
