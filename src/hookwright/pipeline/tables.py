"""Copying tables, less the records that are withheld, with the safe text in their field."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from hookwright.host.errors import InputError
from hookwright.pipeline.outputs import Joined, Output
from hookwright.pipeline.reports import Status, TextReport
from hookwright.pipeline.sources import Source
from hookwright.records import FORMATS, Record, open_table, suffix_of

Judge = Callable[[Source, Iterable[Record]], Iterator[tuple[Record, TextReport]]]

_PARQUET = ".parquet"


def check_formats(sources: Sequence[Source], output: Output | None, target: str) -> None:
    """Refuse at once what would fail, or mislead, only after the work is done."""
    known = {**FORMATS, _PARQUET: _PARQUET}
    suffixes = [suffix_of(source.path) for source in sources]
    for source, suffix in zip(sources, suffixes, strict=True):
        if source.problem or suffix not in known:
            problem = source.problem or f"to have fields, a file must end in {', '.join(known)}."
            raise InputError(f"{source.label}: {problem}")
    if not isinstance(output, Joined):
        return
    formats = {known[suffix] for suffix in suffixes}
    if len(formats) > 1 or suffixes.count(_PARQUET) > 1:
        raise InputError("These files cannot be joined into one. Give a folder as the output.")
    wanted = suffix_of(Path(target))
    if wanted in known and known[wanted] not in formats:
        raise InputError(f"{target}: the output has the format of the input, {suffixes[0]}.")


def copy_tables(sources: Sequence[Source], field: str, judge: Judge, output: Output | None) -> None:
    columns: object = None
    unended = False
    for index, source in enumerate(sources):
        if suffix_of(source.path) == _PARQUET:
            from hookwright.pipeline.parquet import copy_parquet

            copy_parquet(source, field, judge, output)
            continue
        with open_table(source.path, field=field) as table:
            if output is None:
                for _ in judge(source, table):
                    pass
                continue
            appending = index > 0 and isinstance(output, Joined)
            if appending and table.columns != columns:
                raise InputError(
                    f"{source.label} has other columns or another separator than "
                    f"{sources[0].label}. Give a folder as the output."
                )
            columns = table.columns
            with output.open(source) as stream:
                last = ("\n" if unended else "") if appending else table.preamble
                stream.write(last.encode())
                for record, report in judge(source, table):
                    if report.text is not None:
                        clean = report.status is Status.CLEAN
                        last = record.raw if clean else table.rewrite(record, report.text)
                        stream.write(last.encode())
                unended = last[-1:] not in "\r\n\ufeff"
