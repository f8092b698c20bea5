"""Finds international bank account numbers by country length and checksum (ISO 13616)."""

import re
from functools import cache

from hookwright import PatternDetector, hookimpl

from .shapes import SPACES, START, Regex, Spans

_GAP = f"[{SPACES}-]?"
# The upper-case run has no bound, so that one match holds a list of IBANs whole.
_PATTERN = (
    rf"{START}(?P<value>[A-Z]{{2}} ?\d\d(?:{_GAP}[A-Z0-9]){{11,}}"
    rf"|[a-z]{{2}}\d\d(?:{_GAP}[a-z0-9]){{11,30}})"
)
_HEAD = Regex(r"(?<![A-Z0-9])[A-Za-z]{2}(?= ?\d\d)")
_AS_DIGITS = str.maketrans(
    {chr(ord("A") + n): str(10 + n) for n in range(26)} | dict.fromkeys(SPACES + "-", "")
)


@cache
def _layout(country: str) -> re.Pattern[str] | None:
    """A pattern for as many characters as the country's IBANs have, if it has any."""
    from stdnum import numdb

    structure = numdb.get("iban").info(country)[0][1].get("bban")  # Such as "4!a6!n8!n".
    if not structure:
        return None
    length = 2 + sum(map(int, re.findall(r"\d+", structure)))
    return re.compile(rf"(..{_GAP}\d\d)((?:{_GAP}[A-Za-z0-9]){{{length - 2}}})(?![A-Za-z0-9])")


def _end_of_iban(text: str, start: int) -> int | None:
    layout = _layout(text[start : start + 2].upper())
    match = layout.match(text, start) if layout else None
    if match and int((match[2] + match[1]).upper().translate(_AS_DIGITS)) % 97 == 1:
        return match.end()
    return None


def is_iban(value: str) -> bool:
    """Whether the value is an IBAN, or the start of one that goes on in a group of letters."""
    return bool(_HEAD.compiled.match(value) and _end_of_iban(value, 0))


def _ibans(text: str, start: int, end: int) -> Spans:
    for head in _HEAD.compiled.finditer(text, start, end):
        stop = _end_of_iban(text, head.start())
        if stop and stop <= end:
            yield head.start(), stop


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "iban",
            "personal.financial.iban",
            _PATTERN,
            severity="high",
            description="An IBAN with its country's length and a valid checksum",
            refine=_ibans,
        )
    ]
