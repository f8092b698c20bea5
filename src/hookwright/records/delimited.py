"""CSV and TSV. The header is the row that names the field, and it settles the separator."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from hookwright.host.errors import InputError, suggest
from hookwright.records.table import MalformedError, Row, Table, find_column, line_end, matching
from hookwright.records.text import MAX_RECORD, encoding_problem

_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 20


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    return csv.reader(lines, delimiter=separator, strict=strict)


def _cells(row: str, separator: str) -> list[str]:
    return next(_reader([row], separator))


class Delimited(Table):
    def __init__(self, path: Path, lines: Iterator[str], field: str, bom: str) -> None:
        super().__init__(path, lines, field, bom)
        self.header_line, self.separator, self.names = self._read_header(lines)
        self.column = find_column(field, self.names, path)
        self.names[self.column] = field
        while not self.names[-1]:
            self.names.pop()
        self.columns = self.separator, self.names

    def _read_header(self, lines: Iterator[str]) -> tuple[int, str, list[str]]:
        """Move past any title lines and the header, which become the preamble."""
        usual = "\t" if self.path.suffix.lower() == ".tsv" else ","
        widest: list[str] = []
        for number, line in enumerate(islice(lines, _MAX_TITLE_LINES + 1), 1):
            if problem := encoding_problem(line):
                raise InputError(f"{self.path}:{number}: {problem}")
            self.preamble += line
            for separator in usual + _SEPARATORS:
                names = [cell.strip() for cell in _cells(line, separator)]
                if matching(self.field, names):
                    # Rows as wide as the header are data, which must not pass for a title.
                    if len(widest) < max(2, len(list(filter(None, names)))):
                        return number, separator, names
                    raise InputError(
                        f"{self.path}:{number}: there are rows above this header. Remove them."
                    )
                widest = max(widest, list(filter(None, names)), key=len)
        raise InputError(f"{self.path}: no column is named `{self.field}`. {self._hint()}")

    def _hint(self) -> str:
        first = next(iter(self.preamble.strip("\ufeff \r\n").splitlines()), "")
        names = max((_cells(first, separator) for separator in _SEPARATORS), key=len)
        # With no header the first row is data, and an error must not quote that.
        if names and all(name.replace("_", "").replace(" ", "").isalpha() for name in names):
            return suggest(self.field, names)
        return "The first row must name the columns."

    def rows(self, lines: Iterator[str]) -> Iterator[Row]:
        taken: list[str] = []

        def remembered() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line

        line = self.header_line + 1
        try:
            for cells in _reader(remembered(), self.separator, strict=True):
                if any(map(str.strip, cells)):
                    yield line, "".join(taken)
                line += len(taken)
                taken.clear()
        except csv.Error as error:
            # Past a broken quote there is no telling where a row starts or which cell is which.
            raise InputError(
                f"{self.path}:{line}: a quote in this row is not closed properly ({error}). "
                'Inside a quoted cell, write " as "".'
            ) from None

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

    def rewrite(self, raw: str, value: Any) -> str:
        cells = _cells(raw, self.separator)
        cells[self.column] = value
        row = io.StringIO()
        csv.writer(row, delimiter=self.separator).writerow(cells)
        return row.getvalue().removesuffix("\r\n") + line_end(raw)
