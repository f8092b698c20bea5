"""Finds international bank account numbers by country length and checksum (ISO 13616)."""

import re
from functools import cache

from hookwright import PatternDetector, hookimpl

from .shapes import SPACES, START, Regex, Spans, is_inside_uuid

_GAP = f"[{SPACES}-]?"
# The upper-case run has no bound, so that one match holds a list of IBANs whole.
_PATTERN = (
    rf"{START}(?P<value>[A-Z]{{2}} ?\d\d(?:{_GAP}[A-Z0-9]){{11,}}"
    rf"|[a-z]{{2}}\d\d(?:{_GAP}[a-z0-9]){{11,30}})"
)
_HEAD = Regex(r"[A-Za-z]{2}(?= ?\d\d)")
_NEXT_HEAD = Regex(rf"(?<![A-Z0-9]){_HEAD.pattern}")
_LABEL = Regex(r"(?i)iban(?:\W{1,3}(?:number|no|is)){0,2}\W{1,8}$")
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


def end_of_iban(text: str, start: int) -> int | None:
    """Where the IBAN at `start` ends, if there is one."""
    head = _HEAD.compiled.match(text, start)
    layout = _layout(head[0].upper()) if head else None
    match = layout.match(text, start) if layout else None
    if not match:
        return None
    checked = int((match[2] + match[1]).upper().translate(_AS_DIGITS)) % 97 == 1
    # One mistyped digit still gives the account away.
    return (
        match.end() if checked or _LABEL.compiled.search(text, max(0, start - 32), start) else None
    )


def _ibans(text: str, start: int, end: int) -> Spans:
    while start < end:
        stop = end_of_iban(text, start)
        if stop and stop <= end and not is_inside_uuid(text, start + 1):
            yield start, stop
        else:
            stop = start + 2
        head = _NEXT_HEAD.compiled.search(text, stop, end)
        start = head.start() if head else end


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "iban",
            "personal.financial.iban",
            _PATTERN,
            severity="high",
            description="An IBAN with its country's length and its checksum or label",
            refine=_ibans,
        )
    ]
