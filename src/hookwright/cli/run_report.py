"""The report of `hookwright run`, for a person or as JSON. Neither form holds the text."""

import json
from collections.abc import Iterator
from typing import IO, Any

from hookwright.cli.common import Exit, results, say
from hookwright.pipeline import BulkReport, Item, Status
from hookwright.pipeline.reports import Located

VERSION = 1

_EXITS = {
    Status.BLOCKED: Exit.FAILED,
    Status.INVALID: Exit.FAILED,
    Status.MALFORMED: Exit.FAILED,
    Status.UNREADABLE: Exit.USAGE,
    Status.INCOMPLETE: Exit.INCOMPLETE,
}
_FATES = {
    "allow": "allowed",
    "redact": "redacted",
    "block": "not allowed",
    "require_approval": "needs approval",
}
_MAX_REMEMBERED = 1000


def exit_code(report: BulkReport, check: bool) -> Exit:
    changed = Exit.FAILED if check and report.counts[Status.REDACTED] else Exit.OK
    return max([changed, *(_EXITS.get(status, Exit.OK) for status in report.counts)])


class TerminalReport:
    """Lines that start with `file:line:column:`, which editors can follow."""

    def __init__(self, *, tables: bool, check: bool) -> None:
        self._tables, self._check = tables, check
        self._explained: set[str] = set()

    def add(self, item: Item) -> None:
        if lines := list(self._lines(item)):
            say("\n".join(lines))

    def finish(self, report: BulkReport, output: str | None) -> None:
        noun = ("record" if self._tables else "text") + "s" * (report.total != 1)
        counts = ", ".join(f"{report.counts[s]:,} {s}" for s in Status if report.counts[s])
        summary = f"{report.total:,} {noun}: {counts or 'nothing to check'}."
        if report.findings:
            found = ", ".join(f"{n:,} {name}" for name, n in report.findings.most_common())
            summary += f" Found {found}."
        if self._check:
            summary += " Checked only: nothing was written."
        elif not report.written:
            # On stdout, a table's header has gone out by now.
            summary += " No record was written." if self._tables else " Nothing was written."
        elif output or not report.passed:
            summary += f" Wrote {report.kept:,}" + (f" to {output}." if output else ".")
        say(summary)

    def _lines(self, item: Item) -> Iterator[str]:
        report = item.report
        place = _one_line(item.file) + (f":{item.line}" if item.line else "")
        for finding in report.findings:
            fate = _FATES[finding.action]
            if finding.action == "redact" and (self._check or not report.passed):
                fate = "would be redacted"
            yield f"{place}{_position(item, finding)} {finding.detector} ({finding.tag}): {fate}"
        if report.status is Status.UNREADABLE:
            yield _one_line(report.reason)  # It names the file, and the line if there is one.
        elif report.reason:
            yield f"{place}: {report.status}: {_one_line(report.reason)}"
        for verdict in report.validations:
            if not verdict.passed:
                yield f"{place}: failed {verdict.validator}: {_indented(verdict.details)}".rstrip(
                    ": "
                )
            elif not self._tables:
                yield f"{place}: passed {verdict.validator}"
        for critique in report.critiques:
            if critique.needs_improvement or not self._tables:
                kind = "advice from" if critique.needs_improvement else "passed"
                yield f"{place}: {kind} {critique.critic}: {_indented(critique.feedback)}"
                yield from (f"  - {_indented(each)}" for each in critique.suggestions)
        for failure in report.failures:
            yield f"{place}: incomplete: {self._once(failure)}"

    def _once(self, failure: str) -> str:
        """The fix, which follows the first line, is given only the first time."""
        if failure in self._explained:
            return failure.partition("\n")[0]
        if len(self._explained) < _MAX_REMEMBERED:
            self._explained.add(failure)
        return failure


def _position(item: Item, finding: Located) -> str:
    place = f":{finding.line}:{finding.column}:" if item.line is None else ":"
    return f"{place} at {_one_line('/'.join(map(str, finding.path)))}:" if finding.path else place


def _one_line(text: str) -> str:
    return text.replace("\n", "\\n")


def _indented(text: str) -> str:
    return text.strip().replace("\n", "\n    ")


class JsonReport:
    """One document. Its items wait on disk, so that memory stays flat and no half is printed."""

    def __init__(self, *, check: bool) -> None:
        from tempfile import SpooledTemporaryFile

        self._check = check
        self._items: IO[bytes] = SpooledTemporaryFile(max_size=2**20)  # noqa: SIM115

    def add(self, item: Item) -> None:
        self._items.write(b",\n" if self._items.tell() else b"\n")
        self._items.write(json.dumps(_as_data(item)).encode())

    def finish(self, report: BulkReport, output: str | None) -> None:
        summary = {
            "version": VERSION,
            "exit_code": exit_code(report, self._check),
            "counts": {status: report.counts[status] for status in Status},
            "findings": dict(report.findings.most_common()),
            "output": output if report.written else None,
        }
        stdout = results()
        stdout.write(json.dumps(summary).removesuffix("}").encode() + b', "items": [')
        with self._items as items:
            items.seek(0)
            stdout.writelines(items)
        stdout.write(b"\n]}\n")
        stdout.flush()


def _as_data(item: Item) -> dict[str, Any]:
    report = item.report
    unwanted = {"metadata", "timestamp"}
    return {
        "file": item.file,
        "line": item.line,
        "status": report.status,
        "reason": report.reason,
        "findings": [finding._asdict() for finding in report.findings],
        "validations": [each.model_dump(exclude=unwanted) for each in report.validations],
        "critiques": [each.model_dump(exclude=unwanted) for each in report.critiques],
        "failures": report.failures,
    }
