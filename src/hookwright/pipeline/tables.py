"""Copying tables, less the records that are withheld, with the safe text in their fields."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from hookwright.host.errors import InputError, PluginError
from hookwright.pipeline.executors import batches
from hookwright.pipeline.outputs import Joined, Output
from hookwright.pipeline.reports import Status, TextReport
from hookwright.pipeline.sources import PARQUET, Source
from hookwright.pipeline.tasks import Runner, check_rows, check_texts
from hookwright.pipeline.text import Pipeline
from hookwright.records import BOM, FORMATS, Table, open_table, suffix_of

_KINDS = {**FORMATS, ".tsv": ".tsv", PARQUET: PARQUET}


def _problem(source: Source) -> str:
    if not source.problem and suffix_of(source.path) in _KINDS:
        return ""
    cause = source.problem or f"to have fields, a file must end in {', '.join(_KINDS)}."
    return f"{source.label}: {cause}"


def check_formats(
    paths: Sequence[Path], sources: Sequence[Source], output: Output, target: str
) -> None:
    """Refuse at once what would fail, or mislead, only after the work is done."""
    for source in sources:
        if (problem := _problem(source)) and source.path in paths:
            raise InputError(problem)
    suffixes = [suffix_of(source.path) for source in sources if not _problem(source)]
    if not isinstance(output, Joined):
        return
    formats = {_KINDS[suffix] for suffix in suffixes}
    if len(formats) > 1 or suffixes.count(PARQUET) > 1:
        raise InputError("These files cannot be joined into one. Give a folder as the output.")
    wanted = suffix_of(Path(target))
    if wanted in _KINDS and _KINDS[wanted] not in formats:
        raise InputError(f"{target}: the output has the format of the input, {suffixes[0]}.")


def copy_tables(
    sources: Sequence[Source],
    fields: Sequence[str],
    pipeline: Pipeline,
    run: Runner,
    output: Output,
) -> None:
    first: Table | None = None
    last = b""
    for source in sources:
        if problem := _problem(source):  # Such as a README, which need not stop the tables.
            verdict = TextReport(Status.UNREADABLE, reason=problem)
            list(run([partial(check_texts, [(source, verdict)])]))
            continue
        if suffix_of(source.path) == PARQUET:
            from hookwright.pipeline.parquet import copy_parquet

            copy_parquet(source, fields, run, output)
            continue
        with open_table(source.path, fields) as (table, rows), output.open(source) as stream:
            if not (first and isinstance(output, Joined)):
                _check_preamble(table, pipeline)
                first, last = table, table.preamble.encode()
                stream.write(last)
            elif table.columns != first.columns:
                raise InputError(
                    f"{source.label} has other columns or another separator than "
                    f"{first.path}. Give a folder as the output."
                )
            elif last and not last.endswith((b"\n", b"\r", BOM.encode())):
                stream.write(last := b"\n")
            shares = batches(rows, lambda row: len(row[1]))
            for kept in run(partial(check_rows, source.label, table, each) for each in shares):
                stream.write(kept)
                last = kept or last


def _check_preamble(table: Table, pipeline: Pipeline) -> None:
    """It is refused, not redacted: a header with a finding is most likely a row of data."""
    if not table.preamble.removeprefix(BOM):
        return
    report = pipeline.scan(table.preamble)
    if report.failures:
        raise PluginError("\n".join(report.failures))
    if report.status is not Status.CLEAN:
        found = (f"{f.detector} on line {f.line}" for f in report.findings if f.action != "allow")
        raise InputError(
            f"{table.path}: the header, or a title above it, does not pass: "
            f"{', '.join(found) or report.reason}. Take that out, or add a header if there is none."
        )
