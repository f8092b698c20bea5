"""Columns and labelled lines that fit a terminal. Nothing is cut: what is too long wraps."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import wrap

WIDTH = 100
_WIDEST_COLUMN = 28


def wrapped(text: str, first: str = "", rest: str | None = None) -> Iterator[str]:
    """The text after the prefix `first`, and its further lines after `rest` or as many spaces."""
    rest = " " * len(first) if rest is None else rest
    for line in text.splitlines() or [""]:
        yield from wrap(
            line,
            WIDTH,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        ) or [first.rstrip()]
        first = rest


def columns(rows: Iterable[Sequence[str]], indent: str = "") -> Iterator[str]:
    """Aligned cells, of which the last wraps. One long cell does not widen its whole column."""
    rows = list(rows)
    widths = [
        max((len(cell) for cell in column if len(cell) <= _WIDEST_COLUMN), default=0) + 2
        for column in list(zip(*rows, strict=True))[:-1]
    ]
    for *cells, last in rows:
        line, edge = indent, len(indent)
        for cell, width in zip(cells, widths, strict=True):
            edge += width
            line = f"{line}{cell}  ".ljust(edge)
            if len(line) > edge:
                yield line.rstrip()
                line = " " * edge
        yield from filter(None, wrapped(last, line))


def section(title: str, lines: Iterable[str]) -> list[str]:
    """Nothing if there are no lines."""
    lines = list(lines)
    return ["", title, *lines] if lines else []


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
