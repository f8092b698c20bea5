"""Read users' files: whole texts, and tables as a stream of records."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import starmap
from os import PathLike
from pathlib import Path

from hookwright.records.delimited import Delimited
from hookwright.records.json_lines import JsonLines
from hookwright.records.json_text import Document, json_documents, offsets, splice_documents
from hookwright.records.table import Record, Row, Table, find_column
from hookwright.records.text import BOM, STDIN, decode, open_lines, read_text, reading

__all__ = [
    "BOM",
    "FORMATS",
    "STDIN",
    "Document",
    "Record",
    "Row",
    "Table",
    "decode",
    "find_column",
    "json_documents",
    "offsets",
    "open_table",
    "read_records",
    "read_text",
    "reading",
    "splice_documents",
    "suffix_of",
]

FORMATS: dict[str, type[Table]] = {
    ".csv": Delimited,
    ".tsv": Delimited,
    ".json": JsonLines,
    ".jsonl": JsonLines,
    ".ndjson": JsonLines,
}


def suffix_of(path: Path) -> str:
    """The suffix that names a table's format. Standard input, `-`, is JSON Lines."""
    return ".jsonl" if path == STDIN else path.suffix.lower()


@contextmanager
def open_table(
    path: str | PathLike[str], fields: Sequence[str]
) -> Iterator[tuple[Table, Iterator[Row]]]:
    """Open a table in the format that its suffix names; any other file has a record a line."""
    file = Path(path)
    with open_lines(file) as (bom, lines):
        table = FORMATS.get(suffix_of(file), Table)(file, lines, fields, bom)
        yield table, table.rows(lines)


def read_records(path: str | PathLike[str], *, field: str) -> Iterator[Record]:
    """Stream the records of a JSON Lines, CSV, TSV or plain file, leaving out empty rows.

    `field` is found in any letter case, and is a key of `fields` as the caller spelt it. A bad
    record comes with a `problem`; a file that cannot be read at all raises InputError.
    """
    with open_table(path, [field]) as (table, rows):
        yield from starmap(table.record, rows)
