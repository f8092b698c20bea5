"""Identifiers with no format of their own, found by the label in front of them."""

from .shapes import ESCAPE, Regex, Spans, digits_of, is_inside_uuid, starts_with_date

NUMBER = r"(?:number|num|nbr|no|nr|n[°º]|#)"
ID = rf"(?:{NUMBER}|id|identifier)"
# Punctuation of prose, forms, Markdown, JSON and XML.
_GAP = r"""[ \t\r\n"':=#*.,|()>_\\：-]{0,12}"""
_LINK = rf"(?:{ID}|is|was|of|as|ist|lautet|est|es|è|é|är)"
# One token, or short groups of digits. It never runs on into the next word.
_VALUE = (
    r"(?:[A-Z]{1,6}[- ]?|[a-z]{1,6}-?)?"
    r"(?:\d{1,5}(?:(?: [A-Z])? \d{2,12}){1,7}(?: [A-D]\b)?|\d[A-Za-z0-9]{0,33})"
    r"(?:[-./][A-Z0-9]{1,20}){0,7}"
)
_AMOUNT = Regex(r"[\d ]+\.\d\d")
# A digit may touch its label, unless in a digest, and so may a capital after a small letter.
_SAME_WORD = Regex(r"(?<!\\[nrt])(?:(?<=[A-Z])[A-Za-z]|(?<=[a-z])[a-z]|(?<=[A-F])[0-9A-F]{20})")


def after_label(*labels: str) -> str:
    """A pattern for the identifier after any label. A space in a label is any joint, or none."""
    names = "|".join(labels).replace(" ", "[ _-]?")
    return (
        rf"(?a)(?:\b|_|{ESCAPE})(?i:(?:{names})(?:{_GAP}{_LINK}){{0,3}})"
        rf"(?:{_GAP}\\[nrt])?{_GAP}(?P<value>{_VALUE})\b"
    )


def apart_from_label(text: str, start: int, end: int) -> Spans:
    """The value, unless its label is only the head of it, as in `ABACUS-20240117`."""
    if not (_SAME_WORD.compiled.match(text, start, end) or is_inside_uuid(text, start)):
        yield start, end


def is_identifier(value: str, *, min_digits: int = 4) -> bool:
    """Whether a labelled value is long enough, and no date, amount or piece of base64."""
    return (
        len(value) >= 5
        and len(digits_of(value)) >= min_digits
        and value in (value.upper(), value.lower())
        and not starts_with_date(value)
        and not _AMOUNT.compiled.fullmatch(value)
    )
