"""Copying a Parquet file. Only the field leaves Arrow, so other columns keep their exact types."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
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


def copy_parquet(source: Source, field: str, run: Runner, output: Output) -> None:
    with ExitStack() as stack:
        with _reading(source):
            # Without a buffer size, a whole row group is read at once.
            file = pyarrow.parquet.ParquetFile(source.path, buffer_size=2**20, pre_buffer=False)
        stack.enter_context(file)
        schema = file.schema_arrow
        column = find_column(field, schema.names, source.label)
        stream = stack.enter_context(output.open(source))
        writer = stack.enter_context(pyarrow.parquet.ParquetWriter(stream, schema))
        first, row_size = 1, source.size / max(1, file.metadata.num_rows)
        for batch, values in _batches(source, file, column):
            records = [Record(row, {field: value}) for row, value in enumerate(values, first)]
            first += len(records)
            tasks = (
                partial(check_records, source.label, field, share, round(len(share) * row_size))
                for share in batches(records, lambda record: len(str(record.fields[field])))
            )
            texts = [text for share in run(tasks) for text in share]
            kept = batch.filter([text is not None for text in texts])
            safe = pyarrow.array(
                [text for text in texts if text is not None], schema.field(column).type
            )
            writer.write_batch(kept.set_column(column, schema.field(column), safe))


def _batches(source: Source, file: Any, column: int) -> Iterator[tuple[Any, list[Any]]]:
    with _reading(source):
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        widest = max((each.total_byte_size // max(1, each.num_rows) for each in groups), default=0)
        for batch in file.iter_batches(min(_MAX_ROWS, 1 + _MAX_BYTES // (1 + widest))):
            yield batch, batch.column(column).to_pylist()


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        with reading(source.label):
            yield
    except (pyarrow.ArrowException, UnicodeDecodeError) as error:
        raise InputError(f"{source.label}: cannot be read as Parquet: {error}") from None
