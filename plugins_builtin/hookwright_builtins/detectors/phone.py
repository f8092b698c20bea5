"""Finds phone numbers. The less a number's shape says, the more its label has to."""

from functools import cache

from hookwright import PatternDetector, hookimpl

from .labels import Kind, kind_after, label_before
from .shapes import DASHES, SPACES, Regex, Spans, digits_of, is_fragment, starts_with_date

_SPACE, _MARK = f"[{SPACES}]", f"[{DASHES}./]"
_GAP = rf"(?:{_SPACE}?{_MARK}{_SPACE}?|{_SPACE}|\){_SPACE}?{_MARK}?{_SPACE}?|[{SPACES}-]?\()"
_EXTENSION = r",? ?(?i:x|ext\.?|extension) ?\d{1,6}"
# The whole run of digits, since only all of it shows whether a part is a phone number.
_PATTERN = rf"(?a)(?:\(?\+ ?\(?|\()?\d(?:{_GAP}?\d){{6,}}(?:{_EXTENSION})?"
_HAS_EXTENSION = Regex(rf"{_EXTENSION}$")
_WORD = Regex(rf"[^{SPACES}]+")

_JOINT = f"[{DASHES}{SPACES}.]"
_NORTH_AMERICAN = Regex(
    rf"(?<![^{SPACES}/])(?:(?:00)?1{_JOINT}?)?"
    rf"(?:\(\d{{3}}\){_JOINT}?\d{{3}}{_JOINT}?\d{{4}}"
    rf"|\d{{3}}(?:[{DASHES}]\d{{3}}[{DASHES}]|\.\d{{3}}\.)\d{{4}}"
    rf"|[2-9]\d\d[{SPACES}/]\d{{3}}[{DASHES}]\d{{4}})(?![^{SPACES}/])"
)
# Groupings that little else has. They need 9 to 13 digits as well.
_NATIONAL = Regex(
    rf"(?:[08]{_SPACE}?)?\(0?[1-9]\d{{0,4}}\){_JOINT}?\d{{1,8}}(?:{_JOINT}\d{{2,5}}){{0,3}}"
    # After a trunk 0, unless it is a ZIP+4 code, a social security number or three thousands.
    rf"|(?!\d{{5}}-\d{{4}}$|\d{{3}}.\d\d.\d{{4}}$|\d{{3}}.\d{{3}}.\d{{3}}$|\d+\.\d+$)"
    rf"0[1-9]\d{{0,3}}(?:{_SPACE}?{_MARK}{_SPACE}?|{_SPACE})\d{{2,8}}(?:{_JOINT}\d{{2,6}}){{0,3}}"
    rf"|(?:1{_SPACE})?[2-9]\d\d{_SPACE}\d{{3}}{_SPACE}\d{{4}}"  # North America, with spaces
    rf"|1[3-9]\d{_JOINT}\d{{4}}{_JOINT}\d{{4}}"  # Chinese mobiles
    rf"|[6-9]\d\d(?:{_SPACE}\d\d){{3}}"  # Spain
    rf"|8{_JOINT}\d{{3}}{_JOINT}\d{{3}}{_JOINT}\d\d{_JOINT}\d\d"  # Russia
)
_QUANTITY = Regex(r"\d+\.\d{1,2}|\d{1,2}\.\d+|\d{1,3}(?:\.\d{1,3}){3}|[\d ]+[ .]000")
# How far a label reaches; see `Label.distance`.
_REACH = {Kind.PHONE: 5, Kind.CALL: 4, Kind.LINE: 0}
_OTHER_KINDS = (Kind.REFERENCE, Kind.ACCOUNT, Kind.SSN, Kind.TAXPAYER, Kind.CARD, Kind.VERSION)


@cache
def _national_lengths(prefix: str) -> frozenset[int]:
    """How many digits may follow a calling code; none if there is no such code."""
    import phonenumbers

    code = int(prefix)
    plans = (
        phonenumbers.PhoneMetadata.metadata_for_region_or_calling_code(code, region)
        for region in phonenumbers.COUNTRY_CODE_TO_REGION_CODE.get(code, ())[:1]
    )
    return frozenset(
        n for plan in plans if plan and plan.general_desc for n in plan.general_desc.possible_length
    )


def _fits_a_plan(digits: str) -> bool:
    """Whether the digits are a calling code and a number of a length that its country has."""
    if not 8 <= len(digits) <= 16 or digits[0] == "0":
        return False
    for size in (1, 2, 3):
        if lengths := _national_lengths(digits[:size]):
            rest = digits[size:]
            return len(rest) in lengths or (rest[0] == "0" and len(rest) - 1 in lengths)
    return False


def _end_of_international(text: str, start: int, end: int) -> int | None:
    """Where the number after a `+` ends: other numbers may follow it in the same run."""
    value = text[start:end]
    count = len(digits_of(value))
    before = text[start - 1 : start] if start else ""
    if before.isdigit() or _QUANTITY.compiled.fullmatch(value[1:]):  # A sum, or a signed amount.
        return None
    if count <= 16 and is_fragment(text, end, end) and text[end : end + 1] in "%:_":
        return None
    stops = [word.end() for word in _WORD.compiled.finditer(text, start, min(end, start + 40))]
    for stop in reversed(stops):
        digits = digits_of(text[start:stop])
        if _fits_a_plan(digits) and (len(digits) >= 10 or not value[1:].isdigit()):
            # A last short group is likelier a slip of the writer than another number.
            return end if count - len(digits) <= 1 else stop
    return end if 10 <= count <= 15 and len(value) - count >= 3 else None


def _national(text: str, start: int, end: int) -> Spans:
    value = text[start:end]
    inner = [(start + m.start(), start + m.end()) for m in _NORTH_AMERICAN.compiled.finditer(value)]
    if inner and inner != [(start, end)]:
        yield from inner
        return
    if not inner and (starts_with_date(value) or _QUANTITY.compiled.fullmatch(value)):
        return
    digits = digits_of(value)
    kind, distance = label_before(text, start)
    if kind is Kind.PHONE and distance == 0:
        found = len(digits) <= 30 and not text[end : end + 1].isdigit()  # It may be a list of two.
    elif len(digits) > 15 or is_fragment(text, start, end):
        found = kind_after(text, end) is Kind.PHONE and len(digits) <= 15
    elif distance == 0 and kind in _OTHER_KINDS and "(" not in value:
        found = False
    else:
        found = bool(
            inner
            or distance <= _REACH.get(kind, -1) - 2 * (digits == value and kind is not Kind.LINE)
            or (9 <= len(digits) <= 13 and _NATIONAL.compiled.fullmatch(value))
            or (value.startswith("00") and digits != value and _fits_a_plan(digits[2:]))
            or kind_after(text, end) in (Kind.PHONE, Kind.LINE)
        )
    if found:
        yield start, end


def _phones(text: str, start: int, end: int) -> Spans:
    extension = None
    if "x" in text[start:end].lower():
        extension = _HAS_EXTENSION.compiled.search(text, max(start, end - 20), end)
    last = extension.start() if extension else end
    if text[start] == "(" and ")" not in text[start : start + 8]:  # It opens an aside.
        start += 1
    spans = []
    if "+" in text[start : start + 2]:
        stop = _end_of_international(text, start, last)
        if stop:
            spans.append((start, stop))
            start = stop + 1
    elif start and text[start - 1].isascii() and text[start - 1].isalpha():
        if text[max(0, start - 2)] != "\\":  # Not the `n` of `\n`: the tail of a code or hash.
            return
    if last - start >= 7:
        spans += _national(text, start, last)
    for first, stop in spans:
        yield first, end if stop == last else stop


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "phone",
            "personal.pii.phone",
            _PATTERN,
            description="A phone number, international or national",
            refine=_phones,
        )
    ]
