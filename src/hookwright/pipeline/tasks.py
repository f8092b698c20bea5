"""The work that is sent to executors: each function checks one batch."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from hookwright.contracts.review import CritiqueResult, ValidationResult
from hookwright.pipeline.executors import Task
from hookwright.pipeline.reports import BulkReport, Item, Status, TextReport
from hookwright.pipeline.sources import Source
from hookwright.pipeline.text import Pipeline
from hookwright.records import Record, Row, Table

Verdict = TypeVar("Verdict", ValidationResult, CritiqueResult)
_BEST_FIRST = list(Status)


class Checked(NamedTuple):
    output: Any
    items: list[Item]
    unlisted: int  # clean records, which are only counted
    size: int  # how much of the input this was, in about as many bytes


# Runs tasks, takes note of their verdicts, and yields their outputs in order.
Runner = Callable[[Iterable[Task[Checked]]], Iterator[Any]]


def tallied(
    task: Task[Checked], every_item: bool, pipeline: Pipeline
) -> tuple[Checked, BulkReport]:
    """Count where the work is done, so that items which nobody will read need not travel."""
    checked = task(pipeline)
    reports = [item.report for item in checked.items]
    totals = BulkReport(
        Counter(report.status for report in reports) + Counter({Status.CLEAN: checked.unlisted}),
        Counter(finding.detector for report in reports for finding in report.findings),
        [item for item in checked.items if not item.report.passed],
    )
    return checked if every_item else checked._replace(items=totals.withheld), totals


def check_texts(texts: Sequence[tuple[Source, str | TextReport]], pipeline: Pipeline) -> Checked:
    """The output pairs each source that passed with its safe text."""
    reports = pipeline.check_all([text for _, text in texts])
    pairs = [(source, report) for (source, _), report in zip(texts, reports, strict=True)]
    return Checked(
        [(source, report.text) for source, report in pairs if report.passed],
        [_item(source.label, None, report) for source, report in pairs],
        unlisted=0,
        size=sum(len(text) for _, text in texts if isinstance(text, str)),
    )


def check_records(
    file: str, fields: Sequence[str], records: Sequence[Record], size: int, pipeline: Pipeline
) -> Checked:
    """The output is each record's safe values, or None."""
    reports, items = _judge(file, fields, records, pipeline)
    safe = [_by_field(fields, report) if report.passed else None for report in reports]
    return Checked(safe, items, len(records) - len(items), size)


def check_rows(file: str, table: Table, rows: Sequence[Row], pipeline: Pipeline) -> Checked:
    """The output is the rows that passed, ready to be written."""
    records, fields = [table.record(line, raw) for line, raw in rows], table.fields
    reports, items = _judge(file, fields, records, pipeline)
    kept = [
        raw if report.status is Status.CLEAN else table.rewrite(raw, _by_field(fields, report))
        for (_, raw), report in zip(rows, reports, strict=True)
        if report.passed
    ]
    size = sum(len(raw) for _, raw in rows)
    return Checked("".join(kept).encode(), items, len(rows) - len(items), size)


def _judge(
    file: str, fields: Sequence[str], records: Sequence[Record], pipeline: Pipeline
) -> tuple[list[TextReport], list[Item]]:
    columns = [pipeline.check_all([_value_of(each, name) for each in records]) for name in fields]
    reports = columns[0]
    if len(fields) > 1:
        reports = [
            _merged(dict(zip(fields, row, strict=True))) for row in zip(*columns, strict=True)
        ]
    pairs = zip(records, reports, strict=True)
    return reports, [_item(file, record.line, report) for record, report in pairs if report.notable]


def _merged(by_field: dict[str, TextReport]) -> TextReport:
    """A record fares as its worst field does."""
    pairs, reports = by_field.items(), by_field.values()
    return TextReport(
        max((report.status for report in reports), key=_BEST_FIRST.index),
        {name: report.text for name, report in pairs} if all(reports) else None,
        [each._replace(path=(name, *each.path)) for name, r in pairs for each in r.findings],
        " ".join(dict.fromkeys(report.reason for report in reports if report.reason)),
        [each for report in reports for each in report.validations],
        [each for report in reports for each in report.critiques],
        list(dict.fromkeys(each for report in reports for each in report.failures)),
    )


def _by_field(fields: Sequence[str], report: TextReport) -> dict[str, Any]:
    return report.text if len(fields) > 1 else {fields[0]: report.text}


def _item(file: str, line: int | None, report: TextReport) -> Item:
    if report.validations or report.critiques:
        report = report._replace(
            validations=[_bare(ValidationResult, each) for each in report.validations],
            critiques=[_bare(CritiqueResult, each) for each in report.critiques],
        )
    return Item(file, line, report)


def _bare(model: type[Verdict], verdict: Verdict) -> Verdict:
    """Without a plugin's own subclass and metadata, which another process may be unable to load."""
    names = model.model_fields.keys() - {"metadata"}
    return model(**{name: getattr(verdict, name) for name in names})


def _value_of(record: Record, field: str) -> Any:
    value = record.fields.get(field)
    if isinstance(value, (str, list, dict)):
        return value
    found = "null" if value is None else f"of type {type(value).__name__}"
    return TextReport(Status.MALFORMED, reason=record.problem or f"`{field}` is {found}, not text.")
