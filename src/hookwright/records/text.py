"""Bytes to text. Only UTF-8 is read: a guess at another encoding could hide a match."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import TextIO

from hookwright.host.errors import InputError

BOM = "\ufeff"
STDIN = Path("-")
MAX_RECORD = 16 * 2**20  # characters

_NOT_UTF8 = "not UTF-8 text (is it UTF-16, Windows-1252 or binary?). Save it as UTF-8."


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn a failure to open `path` into an InputError."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from None


def encoding_problem(text: str) -> str | None:
    """What is wrong with text that was decoded with `surrogateescape`, if anything."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _NOT_UTF8
    # UTF-16 without a byte-order mark is valid UTF-8, with a NUL after each letter.
    return _NOT_UTF8 if "\0" in text else None


def decode(data: bytes, name: str | os.PathLike[str]) -> str:
    """The exact text of `data`, byte-order mark and line ends included."""
    text = data.decode(errors="surrogateescape")
    if problem := encoding_problem(text):
        line = next(n for n, part in enumerate(text.split("\n"), 1) if encoding_problem(part))
        raise InputError(f"{name}:{line}: {problem}")
    return text


def read_text(path: str | os.PathLike[str]) -> str:
    """A file's text, without its byte-order mark. Line ends stay as they are."""
    with reading(path):
        return decode(Path(path).read_bytes(), path).removeprefix(BOM)


@contextmanager
def open_lines(path: Path) -> Iterator[tuple[str, Iterator[str]]]:
    """A file's byte-order mark, if any, and its lines with their ends.

    A bad first line condemns the file. Later ones are for the caller to check with
    `encoding_problem`, so that one bad byte costs one record.
    """
    with reading(path):
        data = os.fdopen(os.dup(0), "rb") if path == STDIN else path.open("rb")
    with TextIOWrapper(data, encoding="utf-8", errors="surrogateescape", newline="") as file:
        lines = _bounded_lines(file, path)
        first = next(lines, "")
        if problem := encoding_problem(first):
            raise InputError(f"{path}:1: {problem}")
        yield BOM if first.startswith(BOM) else "", chain([first.removeprefix(BOM)], lines)


def _bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD + 1), ""), 1):
        if len(line) > MAX_RECORD:
            raise InputError(f"{path}:{number}: the line is over {MAX_RECORD:,} characters long.")
        yield line
