"""The work that is sent to executors: each function checks one batch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from hookwright.pipeline.executors import Task
from hookwright.pipeline.reports import Item, Status, TextReport
from hookwright.pipeline.sources import Source
from hookwright.pipeline.text import Pipeline
from hookwright.records import Record, Row, Table


class Checked(NamedTuple):
    output: Any
    items: list[Item]
    unlisted: int  # clean records, which are only counted
    size: int  # how much of the input this was, in about as many bytes


# Runs tasks, takes note of their verdicts, and yields their outputs in order.
Runner = Callable[[Iterable[Task[Checked]]], Iterator[Any]]


def check_texts(texts: Sequence[tuple[Source, str | TextReport]], pipeline: Pipeline) -> Checked:
    """The output pairs each source that passed with its safe text."""
    reports = pipeline.check_all([text for _, text in texts])
    pairs = [(source, report) for (source, _), report in zip(texts, reports, strict=True)]
    return Checked(
        [(source, report.text) for source, report in pairs if report.passed],
        [Item(source.label, None, report) for source, report in pairs],
        unlisted=0,
        size=sum(len(text) for _, text in texts if isinstance(text, str)),
    )


def check_records(
    file: str, field: str, records: Sequence[Record], size: int, pipeline: Pipeline
) -> Checked:
    """The output is each record's verdict."""
    reports = pipeline.check_all([_value_of(record, field) for record in records])
    pairs = zip(records, reports, strict=True)
    items = [Item(file, record.line, report) for record, report in pairs if report.notable]
    return Checked(reports, items, len(records) - len(items), size)


def check_rows(file: str, table: Table, rows: Sequence[Row], pipeline: Pipeline) -> Checked:
    """The output is the rows that passed, ready to be written."""
    records = [table.record(line, raw) for line, raw in rows]
    checked = check_records(file, table.field, records, sum(len(raw) for _, raw in rows), pipeline)
    kept = [
        raw if report.status is Status.CLEAN else table.rewrite(raw, report.text)
        for (_, raw), report in zip(rows, checked.output, strict=True)
        if report.passed
    ]
    return checked._replace(output="".join(kept).encode())


def _value_of(record: Record, field: str) -> Any:
    value = record.fields.get(field)
    if isinstance(value, (str, list, dict)):
        return value
    found = "null" if value is None else f"of type {type(value).__name__}"
    return TextReport(Status.MALFORMED, reason=record.problem or f"`{field}` is {found}, not text.")
