"""One text's way through the detectors, the policy, the validators and the critics."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from hookwright.contracts.detection import Finding
from hookwright.guardrail import DataResult, Guardrail
from hookwright.host.errors import PluginError
from hookwright.host.plugin import Plugin
from hookwright.manager import PluginManager
from hookwright.pipeline.reports import Located, Status, TextReport
from hookwright.records import BOM, Document, json_documents, offsets, splice_documents

if TYPE_CHECKING:
    from hookwright.pipeline.reviewer import Reviewer

_HOOKS = ("detectors", "policy_templates", "validate", "critique")


def run_text(manager: PluginManager, text: str) -> TextReport:
    """Check one text. A plugin that fails raises nothing: the report is then incomplete."""
    if not isinstance(text, str):
        raise TypeError(f"`text` must be a str, not {type(text).__name__}.")
    with closing(Pipeline(manager)) as pipeline:
        return pipeline.check_all([text])[0]


@lru_cache(maxsize=4)
def _guardrail(manager: PluginManager) -> Guardrail:
    """Kept between calls: building one takes as long as hundreds of scans."""
    return Guardrail(manager)


class Pipeline:
    """Checks any number of texts with one manager's plugins."""

    def __init__(self, manager: PluginManager) -> None:
        self.manager = manager
        self._guardrail = _guardrail(manager)
        self._reviewer: Reviewer | None = None

    def check_all(self, values: Sequence[Any]) -> list[TextReport]:
        """A verdict for each text, or list or dict of texts. A verdict stands for itself."""
        reports = [self.scan(value) for value in values]
        hook = self.manager.hook
        if not (hook.validate.is_implemented() or hook.critique.is_implemented()):
            return reports
        if self._reviewer is None:
            from hookwright.pipeline.reviewer import Reviewer  # Only now is asyncio needed.

            self._reviewer = Reviewer(self.manager)
        return self._reviewer.review_all(reports)

    def plugins(self) -> list[Plugin]:
        """The plugins that take part, each of them started unless it failed."""
        for name in _HOOKS:
            getattr(self.manager.hook, name).is_implemented()
        return [each for each in self.manager.plugins if any(map(each.may_implement, _HOOKS))]

    def require_plugins(self) -> None:
        """Raise if a plugin without which no text can pass did not start."""
        failures = [p.load_error for p in self.plugins() if p.load_error and not p.optional]
        if failures:
            raise PluginError("\n".join(map(str, failures)))

    def close(self) -> None:
        if self._reviewer:
            self._reviewer.close()

    def scan(self, value: Any) -> TextReport:
        """The verdict of the detectors and the policy alone."""
        result: Any
        if isinstance(value, str):
            # The mark is no part of the first line: it would hide a match that starts there.
            text = value.removeprefix(BOM)
            if documents := json_documents(text):
                result, safe = self._scan_json(text, documents)
            else:
                result = self._guardrail.scan(text)
                safe = result.modified_text
            if not result.findings and not result.modified:
                return TextReport(Status.CLEAN, value)
            safe = value[: len(value) - len(text)] + safe
            findings = list(_located(result.findings, text))
        elif isinstance(value, TextReport):
            return value
        else:
            result = self._guardrail.scan_data(value)
            safe = result.data
            findings = [Located(*_named(each), path=each.path) for each in result.findings]
        if result.failures:
            failures = list(dict.fromkeys(map(str, result.failures)))
            return TextReport(Status.INCOMPLETE, None, findings, failures=failures)
        if result.blocked:
            return TextReport(Status.BLOCKED, None, findings, result.reason)
        return TextReport(Status.REDACTED if result.modified else Status.CLEAN, safe, findings)

    def _scan_json(self, text: str, documents: list[Document]) -> tuple[DataResult, str]:
        """As it is written, an escape could hide a match, or be cut in two by its redaction."""
        result = self._guardrail.scan_data([document.data for document in documents])
        places = lru_cache(1)(lambda index: offsets(text, documents[index]))
        for finding in result.findings:
            index, finding.path = int(finding.path[0]), finding.path[1:]
            place = places(index).get(finding.path)
            finding.start = documents[index].start if place is None else place + finding.start
        return result, "" if result.blocked else splice_documents(text, documents, result.data)


def _named(finding: Finding) -> tuple[str, str, str, str]:
    return finding.detector, finding.tag, finding.severity, finding.action


def _located(findings: Iterable[Finding], text: str) -> Iterator[Located]:
    """In one pass over the text, however many findings there are."""
    line, line_start, seen = 1, 0, 0
    for finding in sorted(findings, key=lambda each: each.start):
        if breaks := text.count("\n", seen, finding.start):
            line, line_start = line + breaks, text.rindex("\n", seen, finding.start) + 1
        seen = finding.start
        yield Located(*_named(finding), line, finding.start - line_start + 1, finding.path)
