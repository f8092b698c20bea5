"""What to run and with what, settled from the caller's arguments, the suite and the config."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hookwright.contracts.suite import SuiteConfig, TestCase
from hookwright.host.errors import ConfigError, InputError, suggest
from hookwright.manager import PluginManager
from hookwright.suite.cases import Suite
from hookwright.suite.judging import Examiner
from hookwright.suite.parts import Catalogue, Choice, Part
from hookwright.suite.reporting import Reports

_DATABASE = re.compile(r"[\w+]+://.*|[^:]*\.(?:db|sqlite3?)", re.DOTALL)


class Plan:
    """Making one finds every fault that can be found before the first case runs."""

    def __init__(
        self,
        manager: PluginManager,
        suite: Suite,
        path: Path | None,
        given: SuiteConfig,
        function: Callable[[str], Any] | None,
        show: Callable[[str], object],
    ) -> None:
        config = manager.config.suite
        folder = path.absolute().parent if path else Path.cwd()
        self._layers = [(given, given.folder), (suite, folder), (config, config.folder)]
        hooks = ["agent_adapters", "evaluators", "reporters", "storage_backends"]
        agents, evaluators, reporters, storages = all_four = [Catalogue(manager, h) for h in hooks]
        # A plugin that failed may have been meant to replace a part that is used here.
        self.problems = list(dict.fromkeys(str(e) for each in all_four for e in each.failures))

        self.concurrency: int = self._setting("concurrency")[0]
        self.redact: bool = self._setting("redact")[0]
        self.agent = agents.pick(Choice("python", function, folder) if function else self._agent())
        self.storage = self._storage(storages)
        timeout = self._setting("timeout_seconds")[0]
        shared = self._choices("evaluators")
        self.examiner = Examiner(self.agent, evaluators, shared, folder, timeout)
        self.reports = Reports(reporters, self._choices("reports"), show)

    def _setting(self, key: str) -> tuple[Any, Path]:
        """The value from the first that gives one, with the folder that its paths start from."""
        for layer, folder in self._layers:
            if key in layer.model_fields_set:
                return getattr(layer, key), folder
        return getattr(SuiteConfig(), key), self._layers[-1][1]

    def _choices(self, key: str) -> list[Choice]:
        """Lists add up, so that no check or report is silently dropped."""
        return [
            Choice.parse(text, folder)
            for layer, folder in self._layers
            for text in getattr(layer, key, ())
        ]

    def _agent(self) -> Choice:
        text, folder = self._setting("agent")
        if not text:
            raise ConfigError(
                "No agent is named. Set `agent` in the suite or the config, or give --agent, to "
                "python:FILE.py:FUNCTION, command:PROGRAM, model, or the name of an adapter."
            )
        return Choice.parse(text, folder)

    def _storage(self, storages: Catalogue) -> Part | None:
        text, folder = self._setting("storage")
        if text is False:
            return None
        return storages.pick(
            Choice.parse(f"sql:{text}" if _DATABASE.fullmatch(text) else text, folder)
        )


def select(cases: list[TestCase], wanted: set[str]) -> list[TestCase]:
    """The cases that have any of the tags, or all of them if no tag is given."""
    if not cases:
        raise InputError("The suite has no cases.")
    known = {tag for case in cases for tag in case.tags}
    for tag in sorted(wanted - known):
        raise InputError(f"No case has the tag `{tag}`. {suggest(tag, known)}")
    return [case for case in cases if not wanted or not wanted.isdisjoint(case.tags)]
