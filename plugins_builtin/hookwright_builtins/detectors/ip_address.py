"""Finds IPv4 and IPv6 addresses, but for those that identify nobody."""

from hookwright import PatternDetector, hookimpl

from .labels import label_before
from .shapes import START, Regex, Spans

_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_V4 = rf"{START}(?P<value>{_OCTET}(?:\.{_OCTET}){{3}})\b"
_GROUP = "[0-9A-Fa-f]{1,4}"
_V6 = (
    rf"{START}(?P<value>{_GROUP}(?::{_GROUP}){{7}}\b"
    rf"|{_GROUP}(?::{_GROUP}){{0,6}}::(?:{_GROUP}(?::{_GROUP}){{0,5}}\b)?)"
)
# An object identifier, say, or a round amount with dots between its thousands.
_OTHER_NUMBER = Regex(r"(?<=\d\.)|(?:\d+\.){4}\d|\d+\.\d{3}\.\d{3}\.000")
# Read backwards: what leads a version, as in `>= `, `pkg-` and `Chrome/`.
_VERSION_BEFORE = Regex(r" ?=[=<>~!]|-\d{0,3}[a-z]|/[a-z]+[A-Z](?![a-z.])")
_VERSION_AFTER = Regex(r"[-+~][A-Za-z]|-\d{1,2}(?![\d.])")
_HEADING = Regex(r"[ #*>]*\d(?:\.\d\d?){3}\.? +[A-Z][a-z]")
# In HTML, a title opens a heading or a link to one.
_HTML_HEADING = Regex(r'(?i:<h[1-6]\b|href="[^"#]*#)[^<>]*>\d(?:\.\d\d?){3}$')
_TITLE = Regex(r"\.? +(?:[A-Z\d]|<\w)")
_IN_USE = Regex(r"[23][0-9a-f]{3}:|f[cdef][0-9a-f]{2}:|64:ff9b:")


def _is_version(text: str, start: int, end: int) -> bool:
    """Whether four dotted numbers are a version or the number of a section."""
    kind, distance = label_before(text, start, reach=4)
    if kind == "address" and distance <= 1:
        return False
    small = text[start + 1] == "."  # As versions mostly begin, and addresses seldom.
    return bool(
        (kind == "version" and distance <= (4 if small else 0))
        or _VERSION_BEFORE.compiled.match(text[max(0, start - 16) : start][::-1])
        or _VERSION_AFTER.compiled.match(text, end)
        or (small and _HEADING.compiled.match(text, text.rfind("\n", 0, start) + 1))
        or (_TITLE.compiled.match(text, end) and _HTML_HEADING.compiled.search(text, 0, end))
    )


def _v4_address(text: str, start: int, end: int) -> Spans:
    first = int(text[start : text.index(".", start)])
    # This host, and netmasks.
    if first in (0, 127, 255) or _OTHER_NUMBER.compiled.match(text, start):
        return
    if first >= 172 or not _is_version(text, start, end):
        yield start, end


def _v6_address(text: str, start: int, end: int) -> Spans:
    value = text[start:end].lower()
    if value.startswith("ffff:"):  # A netmask. No host's address begins so.
        return
    groups = [group for group in value.split(":") if group]
    if "::" in value:
        # Short ones outside the ranges in use are slices and scopes: `x[1::2]`, `Face::add`.
        found = 2 <= len(groups) < 8 and (len(groups) > 3 or _IN_USE.compiled.match(value))
    else:  # Eight pairs are a hardware address, or part of a fingerprint.
        found = any(len(group) != 2 for group in groups)
    if found and not text[end : end + 1].isalnum():
        yield start, end


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "ip_address",
            "personal.pii.ip_address",
            _V4,
            severity="low",
            description="An IPv4 address",
            refine=_v4_address,
        ),
        PatternDetector(
            "ip_address",
            "personal.pii.ip_address",
            _V6,
            severity="low",
            description="An IPv6 address",
            refine=_v6_address,
        ),
    ]
