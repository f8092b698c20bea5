"""Pieces of pattern, and tests of shape, that several detectors share."""

import re
from collections.abc import Iterator
from functools import cached_property

Spans = Iterator[tuple[int, int]]

# A value may follow a terminal's colour code, or an escape such as `\n` or `\u201c` in serialized
# JSON. These end in a letter or digit, so `\b` sees no boundary there.
ESCAPE = (
    r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[0-9;]{0,24}[mK]"
    r"|\\(?:[nrt]|u[0-9A-Fa-f]{4}|x[0-9a-f]{2})"
)
# `(?a)` keeps a pattern on RE2, and finds a value that touches Chinese or Japanese text.
START = rf"(?a)(?:\b|{ESCAPE})"
# For character classes. Typeset text has no-break and thin spaces, and several dashes.
SPACES = " \u00a0\u2009\u202f"
DASHES = "\\-\u2010\u2011\u2012\u2013"


class Regex:
    """A pattern compiled when first used, so that start-up pays for none."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


ESCAPES = Regex(ESCAPE)
_NOT_DIGITS = Regex(r"[^0-9]+")
_YEAR, _DAY, _MONTH = r"(?:19|20)\d\d", r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[0-2]|0?[1-9])"
_GAP = r"(?:[-./ ]|\. )"
_DATE = Regex(
    rf"(?:{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}|{_DAY}{_GAP}{_DAY}{_GAP}{_YEAR}"
    rf"|{_DAY}/{_DAY}/\d\d|{_YEAR} ?[{DASHES}/] ?{_YEAR})(?!\d)"
)
# Read backwards from the value: a word, a decimal point, a currency, or the head of an IBAN.
_JOINED_BEFORE = Regex(
    r"[-_][A-Za-z0-9]|\.\d| ?[$€£¥₹]|(?: [A-Z0-9]{4}){0,6} \d\d[A-Z]{2}(?![A-Za-z0-9])"
)
_JOINED_AFTER = Regex(r"[A-Za-z0-9_%@]|-[A-Za-z]{0,4}\d|[.:]\d| ?[€£]")
_UUID = Regex(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def digits_of(value: str) -> str:
    return value if value.isdigit() else _NOT_DIGITS.compiled.sub("", value)


def end_of_escape(text: str, position: int) -> int:
    """Where the escape that holds or ends at this position ends, or 0 if there is none."""
    for escape in ESCAPES.compiled.finditer(text, max(0, position - 32), position + 32):
        if escape.start() < position <= escape.end():
            return escape.end()
    return 0


def starts_with_date(value: str) -> bool:
    return _DATE.compiled.match(value) is not None


def is_tail(text: str, start: int) -> bool:
    """Whether a number continues something: an id, an amount or an IBAN."""
    return _JOINED_BEFORE.compiled.match(text[max(0, start - 36) : start][::-1]) is not None


def is_inside_uuid(text: str, start: int) -> bool:
    """In enough of them, some part passes any checksum or spells a label."""
    near = text[max(0, start - 35) : start + 35]  # Too short for one that ends or begins here.
    return near.count("-") >= 4 and _UUID.compiled.search(near) is not None


def is_fragment(text: str, start: int, end: int) -> bool:
    """Whether a number is part of something longer, on either side."""
    return _JOINED_AFTER.compiled.match(text, end) is not None or is_tail(text, start)
