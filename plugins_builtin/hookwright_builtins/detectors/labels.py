"""Read what the words beside a number say that it is. The nearest telling word decides."""

from functools import cache
from typing import Literal, get_args

from . import vocabulary
from .shapes import ESCAPES, Regex

# What a word says. Each but the last has its list in `vocabulary`. An Enum costs more to compare.
Kind = Literal[
    "phone",
    "call",
    "line",
    "card",
    "any_card",
    "ssn",
    "taxpayer",
    "account",
    "address",
    "version",
    "reference",
    "number",
    "links",
    "fillers",
    "unknown",
]

_WORDS_REACH = 80  # Characters. A table's columns may be as far back as `refine` is shown.
_KINDS: dict[str, Kind] = {
    word: kind for kind in get_args(Kind) for word in getattr(vocabulary, kind.upper(), "").split()
}
_BREAKS = frozenset(".!?\n")
_ASCII_TOKENS = Regex(r"[A-Z]?[a-z]+(?:[A-Z]\b)?|[A-Z]+(?![a-z])|\d+|[#!?\n]|\.(?= [A-Z])")
_INSERT = Regex(r"(?is)\(([^()]*)\)\s*VALUES\s*(?:\(.*\)\s*,\s*)?\(((?:'[^']*'|[^'()])*)'?$")
_QUOTED = Regex(r"'[^']*'|\"[^\"]*\"")
_AFTER = Regex(r" ?[-(\[] ?([A-Za-z]{3,12})\b(?! ?:)| ([A-Za-z]{3,12}) ?(?:[,;|\r\n]|$)")


@cache
def _any_tokens() -> Regex:
    """Scripts from Thai upwards may not space their words, so only the known ones are read."""
    unspaced = "|".join(word for word in _KINDS if word[0] >= "\u0e00")
    upper, lower = "A-ZÀ-ÞΑ-ΩА-Я", "a-zºß-ɏά-ώа-џא-تऀ-ॿ"
    return Regex(rf"{unspaced}|[{upper}]?[{lower}]+|[{upper}]+(?![a-z])|\d+|[#§!?\n]|\.(?= [A-Z])")


def _column_name(before: str) -> str | None:
    """The column that a value of a SQL INSERT goes into."""
    insert = _INSERT.compiled.search(before)
    if not insert:
        return None
    position = _QUOTED.compiled.sub("", insert[2]).count(",")
    return "".join(insert[1].split(",")[position : position + 1])


def _lead_in(text: str, start: int) -> str:
    """The text that may hold the label of the value at `start`."""
    before = text[:start]
    if "VALUES" in before or "values" in before:
        column = _column_name(before)
        if column is not None:
            return column
    if before.endswith(("\n", "\n| ", '\n"')):
        above = before.rsplit("\n", 2)[-2]
        if above.count(",") > above.count(", ") or "|" in above or "\t" in above:
            return ""  # The end of a table's row says nothing of the next row's first cell.
    before = before[-_WORDS_REACH:]
    if "\\" in before or "\x1b" in before:
        return ESCAPES.compiled.sub(" ", before.replace("\\n", "\n"))
    return before


def label_before(text: str, start: int, reach: int) -> tuple[Kind, int]:
    """The label of the value that begins at `start`, and its distance. Reading stops at `reach`.

    The distance is 0 for "Phone no.: ", 1 with only filler words between, and one more for each
    other word.
    """
    lead_in = _lead_in(text, start)
    tokens = _ASCII_TOKENS if lead_in.isascii() else _any_tokens()
    words: list[str] = tokens.compiled.findall(lead_in)
    fillers, others = int(lead_in.endswith(", ")), 0  # "Your order, 555 0142" labels nothing.
    numbered = False
    while words and fillers + others <= reach:
        written = words.pop()
        word = written.lower()
        kind = _KINDS.get(f"{words[-1].lower()}_{word}") if words else None
        kind = kind or _KINDS.get(word) or _KINDS.get(written)
        if kind is None and word.endswith(("nummer", "nr")):  # Telefonnummer, Rechnungsnr.
            return _kind_of_compound(word), fillers + others
        if kind == "number":
            numbered = True
        elif kind == "fillers":
            if numbered and word in ("my", "his", "her", "our", "their"):
                return "call", 1 + others
            fillers = 1
        elif kind == "links":
            continue
        elif word in _BREAKS or word[0].isdigit():
            if others:  # The label belongs to another sentence, line or value.
                break
            fillers = 1
        elif kind is None or (kind == "line" and (others or fillers)):
            if numbered and not others:  # "Badge number": the number of something else.
                break
            fillers, others = 1, others + 1
        else:
            return kind, fillers + others
    return "unknown", 0


def _kind_of_compound(word: str) -> Kind:
    stem = word.removesuffix("nummer").removesuffix("nr")
    return _KINDS.get(stem) or _KINDS.get(f"{stem}_nummer", "reference")


def kind_after(text: str, end: int) -> Kind:
    """What a closing word says, as in "555 0100 (mobile)"."""
    match = _AFTER.compiled.match(text, end, end + 20)
    return _KINDS.get((match[1] or match[2]).lower(), "unknown") if match else "unknown"
