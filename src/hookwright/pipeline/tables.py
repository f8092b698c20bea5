"""Copying tables, less the records that are withheld, with the safe text in their field."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from hookwright.host.errors import InputError
from hookwright.pipeline.executors import batches
from hookwright.pipeline.outputs import Joined, Output
from hookwright.pipeline.sources import Source
from hookwright.pipeline.tasks import Runner, check_rows
from hookwright.records import BOM, FORMATS, open_table, suffix_of

_PARQUET = ".parquet"


def check_formats(sources: Sequence[Source], output: Output, target: str) -> None:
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


def copy_tables(sources: Sequence[Source], field: str, run: Runner, output: Output) -> None:
    columns: object = None
    last = b""
    for index, source in enumerate(sources):
        if suffix_of(source.path) == _PARQUET:
            from hookwright.pipeline.parquet import copy_parquet

            copy_parquet(source, field, run, output)
            continue
        with open_table(source.path, field=field) as (table, rows), output.open(source) as stream:
            if not (index and isinstance(output, Joined)):
                last, columns = table.preamble.encode(), table.columns
                stream.write(last)
            elif table.columns != columns:
                raise InputError(
                    f"{source.label} has other columns or another separator than "
                    f"{sources[0].label}. Give a folder as the output."
                )
            elif last and not last.endswith((b"\n", b"\r", BOM.encode())):
                stream.write(last := b"\n")
            shares = batches(rows, lambda row: len(row[1]))
            for kept in run(partial(check_rows, source.label, table, each) for each in shares):
                stream.write(kept)
                last = kept or last
