"""Copying a Parquet file. Only the fields leave Arrow, so other columns keep their exact types."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import groupby
from typing import Any

from hookwright.host.errors import InputError
from hookwright.pipeline.executors import batches
from hookwright.pipeline.outputs import Output
from hookwright.pipeline.sources import Source
from hookwright.pipeline.tasks import Runner, check_records
from hookwright.records import Record, find_column, reading

try:
    import pyarrow
    import pyarrow.parquet
except ImportError:
    raise InputError("Parquet needs pyarrow: pip install 'hookwright[parquet]'") from None

_MAX_ROWS = 65_536
_MAX_BYTES = 32 * 2**20


def copy_parquet(source: Source, fields: Sequence[str], run: Runner, output: Output) -> None:
    with ExitStack() as stack:
        with _reading(source):
            # Without a buffer size, a whole row group is read at once.
            file = pyarrow.parquet.ParquetFile(source.path, buffer_size=2**20, pre_buffer=False)
        stack.enter_context(file)
        schema = file.schema_arrow
        columns = {field: find_column(field, schema.names, source.label) for field in fields}
        stream = stack.enter_context(output.open(source))
        stack.enter_context(_writing(source))
        writer = stack.enter_context(pyarrow.parquet.ParquetWriter(stream, schema))
        first, row_size = 1, source.size / max(1, file.metadata.num_rows)
        for batch, rows in _batches(source, file, columns):
            records = [Record(number, row) for number, row in enumerate(rows, first)]
            first += len(records)
            tasks = (
                partial(check_records, source.label, fields, share, round(len(share) * row_size))
                for share in batches(records, lambda record: len(str(record.fields)))
            )
            safe = [row for share in run(tasks) for row in share]
            kept = _filtered(batch, list(map(bool, safe)))
            for field, column in columns.items():
                values = pyarrow.array([row[field] for row in safe if row], schema.types[column])
                kept = kept.set_column(column, schema.field(column), values)
            writer.write_table(kept)


def _filtered(batch: Any, keep: list[bool]) -> Any:
    """By slices, since Arrow's own filter lacks some types, such as string_view."""
    slices, start = [], 0
    for is_kept, rows in groupby(keep):
        length = len(list(rows))
        if is_kept:
            slices.append(batch.slice(start, length))
        start += length
    return pyarrow.Table.from_batches(slices, batch.schema).combine_chunks()


def _batches(source: Source, file: Any, columns: dict[str, int]) -> Iterator[tuple[Any, list[Any]]]:
    with _reading(source):
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        widest = max((each.total_byte_size // max(1, each.num_rows) for each in groups), default=0)
        for batch in file.iter_batches(min(_MAX_ROWS, 1 + _MAX_BYTES // (1 + widest))):
            yield (
                batch,
                batch.select(list(columns.values())).rename_columns(list(columns)).to_pylist(),
            )


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        with reading(source.label):
            yield
    except (pyarrow.ArrowException, UnicodeDecodeError) as error:
        raise InputError(f"{source.label}: cannot be read as Parquet: {error}") from None


@contextmanager
def _writing(source: Source) -> Iterator[None]:
    try:
        yield
    except pyarrow.ArrowException as error:  # Its message may quote a value.
        raise InputError(
            f"{source.label}: pyarrow cannot write the safe copy with the same column types "
            f"({type(error).__name__}). Cast the fields to plain strings, or upgrade pyarrow."
        ) from None
