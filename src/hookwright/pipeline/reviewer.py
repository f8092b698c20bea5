"""Validators and critics, called from code that is not async."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import TypeVar
from uuid import uuid4

from hookwright.contracts.review import TextResult
from hookwright.manager import PluginManager
from hookwright.pipeline.reports import Status, TextReport
from hookwright.records import BOM
from hookwright.review import review

T = TypeVar("T")


class Reviewer:
    """Keeps one event loop for a whole run, since plugins' connections belong to one."""

    def __init__(self, manager: PluginManager) -> None:
        self._manager = manager
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        # A random id for each text would cost as much as a simple validator.
        self._ids = map(f"{uuid4()}-{{}}".format, count(1))

    def review_all(self, reports: list[TextReport]) -> list[TextReport]:
        async def each() -> list[TextReport]:
            return [await self._review(report) if report.passed else report for report in reports]

        return _outside_any_loop(lambda: self._runner.run(each()))

    def close(self) -> None:
        _outside_any_loop(self._runner.close)

    async def _review(self, report: TextReport) -> TextReport:
        safe = report.text
        text = safe.removeprefix(BOM) if isinstance(safe, str) else _as_json(safe)
        result = TextResult(id=next(self._ids), original_text=text, final_text=text)
        verdicts = await review(self._manager, text, result)
        report = report._replace(validations=verdicts.validations, critiques=verdicts.critiques)
        if verdicts.passed:
            return report
        failures = [str(failure) for failure in verdicts.failures]
        status = Status.INCOMPLETE if failures else Status.INVALID
        return report._replace(status=status, text=None, failures=failures)


def _as_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, default=str)


def _outside_any_loop(call: Callable[[], T]) -> T:
    """A thread can run only one loop, and a notebook's is already running."""
    if asyncio._get_running_loop() is None:
        return call()
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(call).result()
