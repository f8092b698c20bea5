"""Finds payment card numbers by issuer range, length and check digit (ISO/IEC 7812)."""

from hookwright import PatternDetector, hookimpl

from .labels import label_before
from .shapes import DASHES, SPACES, START, Regex, Spans, digits_of, is_inside_uuid, is_tail

_GAP = f"(?:[{SPACES}{DASHES}.]|  | - )"
# The whole run of digits: a card may stand beside its expiry date, or beside another card.
_PATTERN = rf"{START}(?P<value>\d{{4}}(?:{_GAP}?\d){{8,}})"
# As cards print them, the likelier first.
_LAYOUTS = [
    Regex(rf"{layout}(?!\d)")
    for layout in (
        r"\d{12,19}",
        rf"\d{{4}}({_GAP})\d{{4}}\1\d{{4}}\1\d{{4}}\1\d{{3}}",
        rf"\d{{4}}({_GAP})\d{{4}}\1\d{{4}}\1\d{{1,4}}",
        rf"\d{{4}}({_GAP})\d{{6}}\1\d{{4,5}}",
        rf"\d{{4}}({_GAP})\d{{4}}\1\d{{4}}(?!\1\d{{3}})",
    )
]
_GOES_ON = Regex(r"[A-Za-z]|\.\d|-\d{4}")
_GROUP = Regex(r"\d{4,}")
_ISSUED = Regex(
    r"4(?:\d{12}|\d{15}|\d{18})"  # Visa
    r"|(?:5[1-5]|2[2-7])\d{14}"  # Mastercard, Mir
    r"|3[47]\d{13}"  # American Express
    r"|3(?:0[0-59]|[689]\d)\d{11}(?:\d\d)?"  # Diners Club
    r"|35\d{14,17}|(?:2131|1800)\d{11}"  # JCB
    r"|(?:5[06-8]|6\d|8[12])\d{14,17}"  # Maestro, Discover, UnionPay, RuPay
    r"|9792\d{12}"  # Troy
)
_DOUBLED = str.maketrans("0123456789", "0246813579")


def _passes_luhn(digits: str) -> bool:
    weighted = digits[-1::-2] + digits[-2::-2].translate(_DOUBLED)
    return (sum(weighted.encode()) - ord("0") * len(digits)) % 10 == 0


def _is_card(text: str, start: int, end: int) -> bool:
    digits = digits_of(text[start:end])
    issued, checked = bool(_ISSUED.compiled.fullmatch(digits)), _passes_luhn(digits)
    if not (issued or checked) or digits[0] * len(digits) == digits:
        return False
    joined = is_tail(text, start) or _GOES_ON.compiled.match(text, end)
    if issued and checked and not joined:
        # One in ten ids passes the check by chance, but ids are seldom printed in groups.
        return len(digits) < end - start or label_before(text, start, reach=0)[0] != "reference"
    if is_inside_uuid(text, start):
        return False
    if checked:
        return label_before(text, start, reach=4)[0] in ("card", "any_card")
    # One mistyped digit still gives the card away.
    return len(digits) <= 16 and label_before(text, start, reach=3)[0] == "card"


def _cards(text: str, start: int, end: int) -> Spans:
    run_start = start
    while group := _GROUP.compiled.search(text, start, end):
        first, start = group.span()
        # A window sliding over a table of four-digit numbers would soon pass the check.
        if first - run_start > 12 and start - first < 12:
            continue
        for layout in _LAYOUTS:
            match = layout.compiled.match(text, first, end)
            if match and _is_card(text, *match.span()):
                yield match.span()
                run_start = start = match.end()
                break


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "credit_card",
            "personal.financial.credit_card",
            _PATTERN,
            severity="high",
            description="A payment card number",
            refine=_cards,
        )
    ]
