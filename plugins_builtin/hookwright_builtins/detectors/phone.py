"""Finds phone numbers. The less a number's shape says, the more its label has to."""

from functools import cache

from hookwright import PatternDetector, hookimpl

from .labels import kind_after, label_before
from .shapes import (
    DASHES,
    ESCAPE,
    SPACES,
    Regex,
    Spans,
    digits_of,
    end_of_escape,
    is_fragment,
    starts_with_date,
)
from .tables import Column

_SPACE, _MARK = f"[{SPACES}]", f"[{DASHES}/]"
_GAP = rf"(?:[{SPACES}.]|{_SPACE}?[{DASHES}/(]{_SPACE}?|-\(|\)[{SPACES}.-]?(?:- )?)"
_EXTENSION = r",? ?(?i:x|ext\.?|extension) ?\d{1,6}"
# How a phone number can begin. Dates, cards and SSNs begin otherwise, and so never reach Python.
# No repeat is longer than four, since the prefilter counts only those exactly.
_M = f"[{SPACES}{DASHES}./()]{{1,3}}"
_OPENINGS = (
    r"(?:00)?\d{4}\d{3}\d{0,4}\d{0,2}(?:\b|x\d{1,4})",  # 5550142
    rf"\d{{3}}(?:\d{{0,3}}{_M}\d|\d{{3}}{_M})\d\d",  # 555 0142, 901820-11
    rf"\d\d?{_M}\d{{3}}(?:\d?{_M})?\d\d",  # 06 1234 5678
    rf"\d{{1,4}}\d?{_M}\d\d?{_M}(?:\d{{1,4}}{_M}\d\d|\d{{4}}\d)",  # 06 12 34 56 78
    r"(?:0\d{0,2})?\d{2,3}[ -]\d\d[ -]\d{2,3}\b",  # 123-45-67
    r"0\d{3}-\d\d-\d{4}|\d{2,4}\d? \d\d \d{4}",  # 0123-45-6789, 22 45 3300
)
# The whole run of digits, since only all of it shows whether a part is a phone number.
_PATTERN = (
    rf"(?a)(?:\(?\+ ?\(?\d(?:(?:{_M})?\d){{4}}|\(\d{{1,4}}(?:[ -]?\d{{1,3}})?\)[{SPACES}.-]?\d"
    rf"|(?:\b|{ESCAPE})(?:{'|'.join(_OPENINGS)}))(?:{_GAP}?\d)*(?:{_EXTENSION})?"
)
_HAS_EXTENSION = Regex(rf"{_EXTENSION}$")
_WORD = Regex(rf"[^{SPACES}]+")

_JOINT = f"[{DASHES}{SPACES}.]"
_NORTH_AMERICAN = Regex(
    rf"(?<![^{SPACES}/])(?:(?:001|1|8){_JOINT}?)?"
    rf"(?:\(\d{{3}}\){_JOINT}?\d{{3}}{_JOINT}?\d{{4}}"
    rf"|\d{{3}}(?:[{DASHES}]\d{{3}}[{DASHES}]|\.\d{{3}}\.)\d{{4}}"
    rf"|[2-9]\d\d[{SPACES}/]\d{{3}}[{DASHES}]\d{{4}})(?![^{SPACES}/])"
)
# Groupings that little else has. They need 9 to 13 digits as well.
_NATIONAL = Regex(
    rf"(?:[08]{_SPACE}?)?\(0?[1-9]\d{{0,4}}\){_JOINT}?\d{{1,8}}(?:{_JOINT}\d{{2,5}}){{0,3}}"
    # After a trunk 0, unless grouped like a ZIP+4 code, an SSN, an account or a decimal.
    r"|(?!(?:\d{5}-\d{4}|\d{3}\D\d{2,3}\D\d{3}|\d{3}\D\d\d\D\d{4}|\d{4}(?:\D\d{4}){2}|\d+\.\d+)$)"
    rf"0[1-9]\d{{0,3}}(?:{_SPACE}?{_MARK}{_SPACE}?|{_JOINT})\d{{2,8}}(?:{_JOINT}\d{{2,6}}){{0,3}}"
    rf"|(?:1{_SPACE})?[2-9]\d\d{_SPACE}\d{{3}}{_SPACE}\d{{4}}"  # North America, with spaces
    rf"|1[3-9]\d{_JOINT}\d{{4}}{_JOINT}\d{{4}}"  # Chinese mobiles
    rf"|[6-9]\d\d(?:{_SPACE}\d\d){{3}}"  # Spain
    rf"|8{_JOINT}\d{{3}}{_JOINT}\d{{3}}{_JOINT}\d\d{_JOINT}\d\d"  # Russia
)
_QUANTITY = Regex(
    r"\d+\.\d{1,2}|\d{1,2}\.\d+|\d+\.\d{9,}|[\d ]+[ .]000"  # Decimals and round amounts
    r"|\d{1,3}(?:\.\d{1,3}){3}|[\d ]+\.\d\.\d+"  # An IP address or a version
    rf"|[01]\d\.?[03]0 ?[{DASHES}] ?[0-2]\d\.?[03]0"  # Opening hours
)
_COUNT = Regex(r"(?<=[a-z]{4} )(?:\d+|[1-9]\d{0,2}(?: \d{3})+)")
_SIGNED_AMOUNT = Regex(r"\+ \d+(?:\.\d+)?|\+[\d ]+(?:\.\d\d?| 000 000)")
_HEAD_OF_CODE = Regex(r"[a-f]+\d")
_COLUMN = Column(
    "(?:tele|cell)?phone|mobile|cell|fax|tel|telefon[eo]?", r"[+(]{0,2}\d(?:[ ()./-]{0,3}\d){6,14}"
)
# How far a label reaches; see `label_before`.
_REACH = {"phone": 5, "call": 4, "line": 0}
_OTHER_KINDS = ("reference", "account", "ssn", "taxpayer", "card", "version")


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
    if not 7 <= len(digits) <= 16 or digits[0] == "0":
        return False
    for size in (1, 2, 3):
        if lengths := _national_lengths(digits[:size]):
            rest = digits[size:]
            return len(rest) in lengths or (rest[0] == "0" and len(rest) - 1 in lengths)
    return False


def _is_assigned(number: str) -> bool:
    """A slower, stricter test, for a short `+` number that might as well be a signed count."""
    import phonenumbers

    return phonenumbers.is_valid_number(phonenumbers.parse(number))


def _end_of_international(text: str, start: int, end: int) -> int | None:
    """Where the number after a `+` ends: other numbers may follow it in the same run."""
    value = text[start:end]
    if text[start - 1 : start].isdigit() or _SIGNED_AMOUNT.compiled.fullmatch(value):
        return None
    all_digits = digits_of(value)
    separators = len(value) - len(all_digits) - 1
    if separators >= 2 and 10 <= len(all_digits) <= 12:  # Most are, and need no numbering plan.
        return end
    if _fits_a_plan(all_digits):
        return end if separators or len(all_digits) >= 10 or _is_assigned(value) else None
    stops = [word.end() for word in _WORD.compiled.finditer(text, start, min(end, start + 40))]
    for stop in reversed(stops):
        digits = digits_of(text[start:stop])
        if _fits_a_plan(digits):
            # One digit too many is likelier a slip of the writer than another number.
            return end if len(all_digits) - len(digits) == 1 else stop
    return end if 10 <= len(all_digits) <= 15 and separators >= 2 else None


def _is_national(text: str, start: int, end: int, value: str) -> bool:
    """`value` is the text from `start` to `end`, less its extension."""
    digits = digits_of(value)
    if len(digits) < 7:
        return False
    shaped = _NORTH_AMERICAN.compiled.fullmatch(value)
    if not shaped and (starts_with_date(value) or _QUANTITY.compiled.fullmatch(value)):
        return False
    # Only the nearest label can speak against so plain a shape.
    kind, distance = label_before(text, start, reach=0 if shaped else _REACH["phone"])
    if kind == "phone" and distance == 0:
        # Up to 30 digits, since it may be a list of two.
        return len(digits) <= 30 and not _HEAD_OF_CODE.compiled.match(text, end)
    if len(digits) > 15 or (distance == 0 and kind in _OTHER_KINDS and "(" not in value):
        return False
    if kind_after(text, end) in ("phone", "line"):
        return True
    if is_fragment(text, start, end):
        return False
    if distance > 1 and _COUNT.compiled.fullmatch(text, start, end):  # "phone sales 1234567"
        return False
    if digits == value and not 9 <= len(digits) <= 11 and distance:
        distance += 2  # Nothing in a bare number of another length speaks for a phone.
    return bool(
        shaped
        or distance <= _REACH.get(kind, -1)
        or (9 <= len(digits) <= 13 and _NATIONAL.compiled.fullmatch(value))
        or (value.startswith("00") and digits != value and _fits_a_plan(digits[2:]))
    )


def _nationals(text: str, start: int, end: int, value: str) -> Spans:
    """A run may hold a neighbour too: a date, a second number, or the 24 of "24 hours"."""
    if len(value) > 14:
        inner = [match.span() for match in _NORTH_AMERICAN.compiled.finditer(value)]
        if inner and inner != [(0, len(value))]:
            for first, stop in inner:
                yield start + first, end if stop == len(value) else start + stop
            return
    if _is_national(text, start, end, value):
        yield start, end
    elif value[0] in "0(":
        shorter = value.rpartition(" ")[0].rstrip(" -/")
        if len(shorter) > 10 and _is_national(text, start, start + len(shorter), shorter):
            yield start, start + len(shorter)


def _phones(text: str, start: int, end: int) -> Spans:
    if text[start] in "\\\x1b":
        start = end_of_escape(text, start + 1)
    elif text[start] == "(" and ")" not in text[start : start + 10]:  # It opens an aside.
        start += 1
    last = end
    if "x" in text[start:end].lower() and (
        found := _HAS_EXTENSION.compiled.search(text, start, end)
    ):
        last = found.start()
    if "+" in text[start : start + 2] and (stop := _end_of_international(text, start, last)):
        yield start, end if stop == last else stop
        start = stop + 1
    if last - start >= 7:
        yield from _nationals(text, start, end, text[start:last])


def _is_encoded_international(value: str) -> bool:
    return _fits_a_plan(value[len("%2B") :])


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "phone",
            "personal.pii.phone",
            _PATTERN,
            description="A phone number, international or national",
            refine=_phones,
        ),
        PatternDetector(
            "phone",
            "personal.pii.phone",
            r"(?a)%2[Bb]\d{8,15}\b",
            description="An international phone number in a URL or a form",
            check=_is_encoded_international,
        ),
        PatternDetector(
            "phone",
            "personal.pii.phone",
            _COLUMN.pattern,
            description="A phone number in a table's column of that name",
            refine=_COLUMN.refine,
        ),
    ]
