"""What all table formats share, and the simplest of them: one record a line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hookwright.host.errors import InputError, suggest
from hookwright.records.text import encoding_problem

Row = tuple[int, str]  # a record's first line, and its text with the line end


class Record(NamedTuple):
    """One row. With a `problem`, which never quotes the row, `fields` is empty."""

    line: int
    fields: dict[str, Any]
    problem: str | None = None


class MalformedError(Exception):
    """A row cannot be used; the message becomes its `problem`."""


def matching(field: str, names: Iterable[str]) -> list[str]:
    """The names that stand for `field`: itself, or else those that spell it as a heading would."""
    wanted = _plain(field)
    similar = [name for name in names if _plain(name) == wanted]
    return [field] if field in similar else similar


def _plain(name: str) -> str:
    return name.strip().casefold().replace(" ", "_").replace("-", "_")


def find_column(field: str, names: list[str], file: object) -> int:
    """Where the field is in a header, which must name no column twice."""
    if not (found := matching(field, names)):
        raise InputError(f"{file}: no column is named `{field}`. {suggest(field, names)}")
    if twice := found[1:] or [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{file}: two columns are named `{twice[0]}`. Rename one.")
    return names.index(found[0])


def line_end(raw: str) -> str:
    return raw[len(raw.rstrip("\r\n")) :]


class Table:
    """How one file holds its records.

    Only `rows` reads the file, and it does little, so that workers can share the rest.
    """

    def __init__(self, path: Path, lines: Iterator[str], fields: Sequence[str], bom: str) -> None:
        self.path = path
        self.fields = fields  # those that every record must have
        self.preamble = bom  # all that comes before the first record
        self.columns: object = None  # equal for tables whose rows can share one header

    def rows(self, lines: Iterator[str]) -> Iterator[Row]:
        return (row for row in enumerate(lines, 1) if row[1].strip())

    def record(self, line: int, raw: str) -> Record:
        if problem := encoding_problem(raw):
            return Record(line, {}, problem)
        try:
            return Record(line, self.parse(raw))
        except MalformedError as error:
            return Record(line, {}, str(error))

    def parse(self, raw: str) -> dict[str, Any]:
        return {self.fields[0]: raw.rstrip("\r\n")}

    def rewrite(self, raw: str, values: dict[str, Any]) -> str:
        """The row with these values in its fields."""
        return f"{values[self.fields[0]]}{line_end(raw)}"
