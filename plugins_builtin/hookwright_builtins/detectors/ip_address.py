"""Finds IPv4 and IPv6 addresses, but for those that identify nobody."""

from hookwright import PatternDetector, hookimpl

from .labels import Kind, label_before
from .shapes import START, Regex, Spans

_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_V4 = rf"{START}(?P<value>{_OCTET}(?:\.{_OCTET}){{3}})\b"
_GROUP = "[0-9A-Fa-f]{1,4}"
_V6 = (
    rf"{START}(?P<value>{_GROUP}(?::{_GROUP}){{7}}\b"
    rf"|{_GROUP}(?::{_GROUP}){{0,6}}::(?:{_GROUP}(?::{_GROUP}){{0,5}}\b)?)"
)
# Read backwards: more of a dotted number, or what leads a version (`==`, `pkg-`, `Chrome/`).
_VERSION_BEFORE = Regex(r"\.\d|=[=<>~!]|-[a-z]|/[a-z]+[A-Z](?![\w.])")
_VERSION_AFTER = Regex(r"\.\d|[-+~][A-Za-z]|-\d{1,2}(?![\d.])")
_HEADING = Regex(r"(?m)^[ #*]{0,8}\d\d?(?:\.\d\d?){3}\.? +[A-Z][a-z]")
_IN_USE = Regex(r"[23][0-9a-f]{3}:|f[cdef][0-9a-f]{2}:|64:ff9b:")


def _v4_address(text: str, start: int, end: int) -> Spans:
    first = int(text[start : text.index(".", start)])
    if first in (0, 127, 255):  # This host, loopback and netmasks.
        return
    before = text[max(0, start - 16) : start][::-1]
    if before[:1] == "." and before[1:2].isdigit():
        return
    kind, distance = label_before(text, start)
    if kind is Kind.ADDRESS and distance <= 1:
        looks_like_version = text[end : end + 1] == "." and text[end + 1 : end + 2].isdigit()
    else:
        line = text.rfind("\n", max(0, start - 9), start) + 1 or max(0, start - 9)
        looks_like_version = bool(
            (kind is Kind.VERSION and distance <= 1)
            or _VERSION_BEFORE.compiled.match(before)
            or _VERSION_AFTER.compiled.match(text, end)
            or (first < 10 and _HEADING.compiled.match(text, line))
        )
    if not looks_like_version:
        yield start, end


def _v6_address(text: str, start: int, end: int) -> Spans:
    value = text[start:end].lower()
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
