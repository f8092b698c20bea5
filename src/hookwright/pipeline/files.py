"""A run over files, folders and tables."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from hookwright.host.errors import InputError
from hookwright.manager import PluginManager
from hookwright.pipeline.executors import Executor, Task, batches, in_order, start_executor
from hookwright.pipeline.outputs import Nowhere, Output, open_output, open_stream
from hookwright.pipeline.reports import BulkReport, Item, Status, TextReport
from hookwright.pipeline.sources import Source, find_sources
from hookwright.pipeline.tables import check_formats, copy_tables
from hookwright.pipeline.tasks import Checked, Runner, check_texts, tallied
from hookwright.pipeline.text import Pipeline

PathName = str | os.PathLike[str]


def run_files(
    manager: PluginManager,
    paths: PathName | Iterable[PathName],
    *,
    field: str | Sequence[str] | None = None,
    output: PathName | BinaryIO | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    on_item: Callable[[Item], object] | None = None,
    withheld_only: bool = False,
    on_progress: Callable[[float], object] | None = None,
) -> BulkReport:
    """Check each file as one text or, with `field`, that field (or several) of each record.

    What passes goes to `output`, in order: a file, a folder, a binary stream or nowhere.
    `on_item` gets the verdict on each file, or on each record that is more than clean; with
    `withheld_only`, on those that did not pass. `on_progress` gets the share done, from 0 to 1.
    """
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    if not given:
        raise InputError("There are no files to check.")
    fields = [field] if isinstance(field, str) else list(dict.fromkeys(field or ()))
    sources = find_sources(given)
    if output == "-":
        output = sys.stdout.buffer
    target = os.fspath(output) if isinstance(output, str | os.PathLike) else ""
    sink: Output
    if isinstance(output, str | os.PathLike):
        sink = open_output(target, given, sources)
    else:
        sink = Nowhere() if output is None else open_stream(output, sources)
    with sink, closing(Pipeline(manager)) as pipeline:
        if fields:
            check_formats(given, sources, sink, target)
            pipeline.require_plugins()  # Or else every record would be reported as incomplete.
        with closing(start_executor(pipeline, workers, scheduler)) as executor:
            watch = _Watch(on_item, withheld_only, on_progress)
            run = _Run(executor, sum(source.size for source in sources), watch)
            if fields:
                copy_tables(sources, fields, pipeline, run, sink)
            else:
                _copy_texts(sources, run, sink)
        if not isinstance(sink, Nowhere) and (run.report.kept or run.report.passed):
            sink.finish()
            run.report.written = True
    return run.report


class _Watch(NamedTuple):
    on_item: Callable[[Item], object] | None
    withheld_only: bool
    on_progress: Callable[[float], object] | None


class _Run:
    def __init__(self, executor: Executor, size: int, watch: _Watch) -> None:
        self.report = BulkReport()
        self._executor, self._size, self._watch = executor, size, watch
        self._done = 0

    def __call__(self, tasks: Iterable[Task[Checked]]) -> Iterator[Any]:
        on_item, withheld_only, on_progress = self._watch
        every_item = on_item is not None and not withheld_only
        counted = (partial(tallied, task, every_item) for task in tasks)
        for checked, totals in in_order(self._executor, counted):
            self.report.add(totals)
            if on_item:
                for item in checked.items:
                    on_item(item)
            self._done += checked.size
            if on_progress and self._size:
                on_progress(min(1, self._done / self._size))
            yield checked.output


def _copy_texts(sources: Iterable[Source], run: Runner, output: Output) -> None:
    texts = ((source, _text_of(source)) for source in sources)
    for kept in run(partial(check_texts, each) for each in batches(texts, lambda t: len(t[1]))):
        for source, text in kept:
            with output.open(source) as stream:
                stream.write(text.encode())


def _text_of(source: Source) -> str | TextReport:
    try:
        return source.read()
    except InputError as error:
        return TextReport(Status.UNREADABLE, reason=str(error))
