"""A run over files, folders and tables."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from dataclasses import field as attribute
from pathlib import Path
from typing import Any, BinaryIO

from hookwright.host.errors import InputError
from hookwright.manager import PluginManager
from hookwright.pipeline.executors import Executor, in_order, start_executor
from hookwright.pipeline.outputs import Joined, Output, open_output
from hookwright.pipeline.reports import BulkReport, Item, Status, TextReport
from hookwright.pipeline.sources import Source, find_sources
from hookwright.pipeline.tables import check_formats, copy_tables
from hookwright.pipeline.text import Pipeline
from hookwright.records import Record

PathName = str | os.PathLike[str]


def run_files(
    manager: PluginManager,
    paths: PathName | Iterable[PathName],
    *,
    field: str | None = None,
    output: PathName | BinaryIO | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    on_item: Callable[[Item], object] | None = None,
    on_progress: Callable[[float], object] | None = None,
) -> BulkReport:
    """Check each file as one text or, with `field`, that field of each record.

    What passes goes to `output`, in order: a file, a folder, a binary stream or nowhere.
    `on_item` gets every verdict, and `on_progress` the share done, from 0 to 1.
    """
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    if not given:
        raise InputError("There are no files to check.")
    sources = find_sources(given)
    with ExitStack() as stack:
        sink: Output | None = None
        target = ""
        if isinstance(output, str | os.PathLike):
            target = os.fspath(output)
            sink = open_output(target, given, sources)
            stack.push(sink)
        elif output is not None:
            sink = Joined(output)
        pipeline = stack.enter_context(closing(Pipeline(manager)))
        if field is not None:
            check_formats(sources, sink, target)
            pipeline.require_plugins()  # or else every record would be reported as incomplete
        executor = stack.enter_context(closing(start_executor(pipeline, workers, scheduler)))
        run = _Run(executor, field or "", sum(s.size for s in sources), on_item, on_progress)
        if field is None:
            run.copy_texts(sources, sink)
        else:
            copy_tables(sources, field, run.judge, sink)
        if sink is not None and (run.report.kept or run.report.passed):
            sink.finish()
            run.report.written = True
    return run.report


@dataclass
class _Run:
    executor: Executor
    field: str
    size: int
    on_item: Callable[[Item], object] | None
    on_progress: Callable[[float], object] | None
    report: BulkReport = attribute(default_factory=BulkReport)
    done: int = 0
    next_progress: float = 0

    def copy_texts(self, sources: Iterable[Source], output: Output | None) -> None:
        work = ((source, text, len(text)) for source in sources for text in [_text_of(source)])
        for source, report in in_order(self.executor, work):
            self._count(Item(source.label, None, report), source.size)
            if output is not None and report.passed:
                with output.open(source) as stream:
                    stream.write(report.text.encode())

    def judge(
        self, source: Source, records: Iterable[Record]
    ) -> Iterator[tuple[Record, TextReport]]:
        label = source.label
        work = ((record, _value_of(record, self.field), record.size) for record in records)
        for record, report in in_order(self.executor, work):
            self._count(Item(label, record.line, report), record.size)
            yield record, report

    def _count(self, item: Item, size: int) -> None:
        self.report.add(item)
        if self.on_item:
            self.on_item(item)
        self.done += size
        if self.on_progress and self.size and self.done >= self.next_progress:
            self.next_progress = self.done + self.size / 1000
            self.on_progress(min(1, self.done / self.size))


def _text_of(source: Source) -> str | TextReport:
    try:
        return source.read()
    except InputError as error:
        return TextReport(Status.UNREADABLE, reason=str(error))


def _value_of(record: Record, field: str) -> Any:
    value = record.fields.get(field)
    if isinstance(value, str | list | dict):
        return value
    found = "null" if value is None else f"of type {type(value).__name__}"
    return TextReport(Status.MALFORMED, reason=record.problem or f"`{field}` is {found}, not text.")
