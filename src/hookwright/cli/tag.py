"""`hookwright tag`."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path

import click

from hookwright.cli.common import Exit, emit, format_option, progress, results, say, with_config
from hookwright.config import Config
from hookwright.contracts.models import Response
from hookwright.host.errors import InputError
from hookwright.manager import PluginManager
from hookwright.records import Record, read_records
from hookwright.tagging import Tagged, tag
from hookwright.tagging.files import FORMAT_VERSION, as_prompt, as_response, check_format

_MOST_LINES = 10


@click.command()
@click.argument("prompts", type=click.Path(path_type=Path))
@click.option("--saved", is_flag=True, help="The file holds responses. No model is used.")
@click.option("--field", help="The column to read.  [default: prompt, or text with --saved]")
@click.option("--tagger", "taggers", multiple=True, help="Load this too, as `load` would.")
@format_option
@with_config
def command(
    config: Config,
    prompts: Path,
    saved: bool,
    field: str | None,
    taggers: tuple[str, ...],
    as_json: bool,
) -> Exit:
    """Answer each prompt in a text, JSON Lines or CSV file, and tag the responses.

    PROMPTS may be -, for JSON Lines on stdin.
    Each result is written as soon as it is ready; with --format json, as JSON Lines.
    """
    import asyncio

    check_format(prompts, field)
    config.plugins.load += taggers
    if saved:
        config.model = None
    job = _Job(prompts, field or ("text" if saved else "prompt"), saved, as_json)
    with PluginManager(config) as manager, progress(job.size(), "Tagging") as advance:
        _ = manager.model  # A fault in [model] is the config's, not that of the taggers it stops.
        try:
            asyncio.run(job.run(manager, advance))
        finally:
            job.summarize()
    if job.failures:
        return Exit.INCOMPLETE
    if not (job.written or job.refused):
        raise InputError(f"{prompts}: there is nothing to tag in it.")
    return Exit.USAGE if job.refused else Exit.OK


@dataclass
class _Tally:
    count: int = 0
    total: float = 0
    least: float = inf
    most: float = -inf

    def add(self, value: float) -> None:
        self.count += 1
        self.total += value
        self.least, self.most = min(self.least, value), max(self.most, value)


class _Job:
    def __init__(self, path: Path, field: str, saved: bool, as_json: bool) -> None:
        self.path, self.field, self.saved, self.as_json = path, field, saved, as_json
        # On the terminal that shows the bar, only what goes through stderr scrolls above it.
        self.emit = say if results().isatty() and sys.stderr.isatty() else emit
        self.waiting: dict[int, Record] = {}
        self.written = self.refused = self.incomplete = 0
        self.failures: dict[str, list[int]] = {}  # each with its lines
        self.tallies: dict[str, _Tally] = {}

    def size(self) -> int | None:
        """Counted only for a bar that is drawn, and only if the file can be read twice."""
        if sys.stderr.isatty() and self.path.is_file():
            with suppress(InputError):
                return sum(1 for _ in read_records(self.path, field=self.field))
        return None

    async def run(self, manager: PluginManager, advance: Callable[[int], None]) -> None:
        async for row in tag(manager, self._items()):
            record = self.waiting.pop(row.index)
            if row.problem:
                self._refuse(f"{self.path}:{record.line}: {row.problem}")
            else:
                self._write(record, row)
            advance(1)

    def summarize(self) -> None:
        for failure, lines in self.failures.items():
            listed = ", ".join(map(str, lines[:_MOST_LINES])) + ", …" * (len(lines) > _MOST_LINES)
            say(f"error: {failure}\n  {len(lines)} response(s) lack its tags: line {listed}")
        if self.written or self.refused:
            others = {"incomplete": self.incomplete, "refused": self.refused}
            counts = [f"{count} {word}" for word, count in others.items() if count]
            say(", ".join([f"{self.written - self.incomplete} tagged", *counts]))
        width = max(map(len, self.tallies), default=0)
        for name, tally in self.tallies.items():
            spread = f"mean {tally.total / tally.count:g}, min {tally.least:g}, max {tally.most:g}"
            say(f"  {name:{width}}  {spread}, in {tally.count}")
        if self.waiting:
            line = next(iter(self.waiting.values())).line
            say(f"Stopped early. The first record without a result is on line {line}.")

    def _items(self) -> Iterator[str | Response]:
        convert = as_response if self.saved else as_prompt
        index = 0
        try:
            for record in read_records(self.path, field=self.field):
                try:
                    if record.problem:
                        raise InputError(record.problem)
                    item = convert(record, self.field)
                except InputError as error:
                    self._refuse(f"{self.path}:{record.line}: {error}")
                    continue
                self.waiting[index] = record
                index += 1
                yield item
        except InputError as error:  # The records before the fault are still tagged.
            if not index:
                raise
            self._refuse(f"{error} The rest of the file was not read.")

    def _refuse(self, message: str) -> None:
        self.refused += 1
        say(f"error: {message}")

    def _write(self, record: Record, row: Tagged) -> None:
        flat = {f"{by}.{name}": v for by, tags in row.tags.items() for name, v in tags.items()}
        failures = [str(failure) for failure in row.failures]
        for failure in failures:
            self.failures.setdefault(failure, []).append(record.line)
        self.incomplete += bool(failures)
        self.written += 1
        for name, value in flat.items():
            self.tallies.setdefault(name, _Tally()).add(value)
        if self.as_json:
            head = {"hookwright_tags": FORMAT_VERSION, "line": record.line, "input": record.fields}
            tail = {"tags": row.tags, "failures": failures}
            self.emit(json.dumps(head | vars(row.response) | tail, default=str))
            return
        parts = [f"{record.line}:", *(f"{name}={value:g}" for name, value in flat.items())]
        parts += [f"{failure.plugin}=FAILED" for failure in row.failures]
        if not self.saved and row.response.text is not None:
            parts.append(json.dumps(row.response.text, ensure_ascii=False))
        self.emit(" ".join(parts))
