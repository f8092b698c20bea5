"""CSV and TSV. The header is the first row that is no title, and it settles the separator."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from hookwright.host.errors import InputError, suggest
from hookwright.records.table import MalformedError, Row, Table, find_column, line_end, matching
from hookwright.records.text import MAX_RECORD, encoding_problem

_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 20


def _reader(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    return csv.reader(lines, delimiter=separator, strict=strict)


def _cells(row: str, separator: str) -> list[str]:
    try:
        return next(_reader([row], separator, strict=separator == "\t"))
    except csv.Error:  # Many programs write TSV with no quoting, so a quote may be just text.
        return _split(row, separator)


def _split(row: str, separator: str) -> list[str]:
    return row.rstrip("\r\n").split(separator)


class Delimited(Table):
    def __init__(self, path: Path, lines: Iterator[str], fields: Sequence[str], bom: str) -> None:
        super().__init__(path, lines, fields, bom)
        self.header_line, self.separator, self.names = self._read_header(lines)
        for field in fields:
            self.names[find_column(field, self.names, path)] = field
        while not self.names[-1]:
            self.names.pop()
        self.columns = self.separator, self.names

    def _read_header(self, lines: Iterator[str]) -> tuple[int, str, list[str]]:
        """Move past any title lines and the header, which become the preamble."""
        usual = "\t" if self.path.suffix.lower() == ".tsv" else ","
        header: list[str] = []
        for number, line in enumerate(islice(lines, _MAX_TITLE_LINES + 1), 1):
            if problem := encoding_problem(line):
                raise InputError(f"{self.path}:{number}: {problem}")
            self.preamble += line
            splits = {s: [cell.strip() for cell in _cells(line, s)] for s in usual + _SEPARATORS}
            for separator, names in splits.items():
                if any(matching(field, names) for field in self.fields):
                    return number, separator, names
            # Below a row of several cells comes data, where a value may spell the field's name.
            if wide := [names for names in splits.values() if any(names[1:])]:
                header = max(wide, key=len)
                break
            header = header or splits[usual]
        raise InputError(
            f"{self.path}: no column is named `{self.fields[0]}`. {self._hint(header)} "
            "A title above the header may fill only its first cell."
        )

    def _hint(self, header: list[str]) -> str:
        names = list(filter(None, header))
        # With no header the first row is data, and an error must not quote that.
        if names and all(name.replace("_", "").replace(" ", "").isalpha() for name in names):
            return suggest(self.fields[0], names)
        return "The first row must name the columns."

    def rows(self, lines: Iterator[str]) -> Iterator[Row]:
        taken: list[str] = []
        put_back: deque[str] = deque()

        def remembered() -> Iterator[str]:
            while text := put_back.popleft() if put_back else next(lines, ""):
                taken.append(text)
                yield text

        line = self.header_line + 1
        while True:
            try:
                for cells in _reader(remembered(), self.separator, strict=True):
                    if any(map(str.strip, cells)):
                        yield line, "".join(taken)
                    line += len(taken)
                    taken.clear()
                return
            except csv.Error as error:
                # Past a broken quote there is no telling where a row starts or which cell is which.
                if self.separator != "\t":
                    raise InputError(
                        f"{self.path}:{line}: a quote in this row is not closed properly "
                        f'({error}). Inside a quoted cell, write " as "".'
                    ) from None
            yield line, taken[0]  # In TSV the quote was just text, and the row is this one line.
            line += 1
            put_back.extendleft(reversed(taken[1:]))
            taken.clear()

    def parse(self, raw: str) -> dict[str, Any]:
        row = _cells(raw, self.separator)
        width = len(self.names)
        if len(row) < width or any(row[width:]):
            raise MalformedError(
                f"has {len(row)} cell(s), but the header has {width}. "
                f"Quote cells that hold {self.separator!r} or a line break."
            )
        cells = enumerate(zip(self.names, row, strict=False), 1)
        return {name or f"column {number}": cell for number, (name, cell) in cells}

    def rewrite(self, raw: str, values: dict[str, Any]) -> str:
        cells = _cells(raw, self.separator)
        # Quotes that were just text stay so, unless a new value needs quoting.
        unquoted = '"' in raw and cells == _split(raw, self.separator)
        for field, value in values.items():
            column = self.names.index(field)
            marks = self.separator + "\r\n" + '"' * ('"' not in cells[column])
            unquoted &= not any(mark in value for mark in marks)
            cells[column] = value
        if unquoted:
            return self.separator.join(cells) + line_end(raw)
        row = io.StringIO()
        csv.writer(row, delimiter=self.separator).writerow(cells)
        return row.getvalue().removesuffix("\r\n") + line_end(raw)
