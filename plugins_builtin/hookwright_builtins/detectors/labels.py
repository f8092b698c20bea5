"""Read what the words beside a number say that it is. The nearest telling word decides."""

from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from . import vocabulary
from .shapes import Regex


class Kind(Enum):
    """Each member but the last has its word list in `vocabulary`."""

    PHONE = auto()
    CALL = auto()
    LINE = auto()
    CARD = auto()
    ANY_CARD = auto()
    SSN = auto()
    TAXPAYER = auto()
    ACCOUNT = auto()
    ADDRESS = auto()
    VERSION = auto()
    REFERENCE = auto()
    NUMBER = auto()
    LINKS = auto()
    FILLERS = auto()
    UNKNOWN = auto()


class Label(NamedTuple):
    kind: Kind
    # 0 for "Phone no.: ", 1 with only filler words between, and one more for each other word.
    distance: int


_NO_LABEL = Label(Kind.UNKNOWN, 0)
_REACH = 80  # characters
_KINDS = {word: kind for kind in Kind for word in getattr(vocabulary, kind.name, "").split()}
_BREAKS = frozenset(".!?\n")
_ASCII_TOKENS = Regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[#!?\n]|\.(?= [A-Z])")
_AFTER = Regex(r" ?[-(\[] ?([A-Za-z]{3,12})\b(?! ?:)| ([A-Za-z]{3,12}) ?(?:[,;|\r\n]|$)")


@cache
def _any_tokens() -> Regex:
    """Scripts from Thai upwards may not space their words, so only the known ones are read."""
    unspaced = "|".join(word for word in _KINDS if word[0] >= "\u0e00")
    upper, lower = "A-ZÀ-ÞΑ-ΩА-Я", "a-zºß-ɏά-ώа-џא-تऀ-ॿ"
    return Regex(rf"{unspaced}|[{upper}]?[{lower}]+|[{upper}]+(?![a-z])|\d+|[#!?\n]|\.(?= [A-Z])")


def label_before(text: str, start: int) -> Label:
    """The label of the value that begins at `start`."""
    window = text[max(0, start - _REACH) : start].replace("\\n", "\n")
    tokens = _ASCII_TOKENS if window.isascii() else _any_tokens()
    words: list[str] = tokens.compiled.findall(window)
    fillers = others = 0
    numbered = False
    while words:
        word = words.pop().lower()
        kind = _KINDS.get(f"{words[-1].lower()}_{word}") if words else None
        kind = kind or _KINDS.get(word)
        if kind is None and word.endswith(("nummer", "nr")):  # Telefonnummer, Rechnungsnr.
            return Label(_kind_of_compound(word), fillers + others)
        if kind is Kind.NUMBER:
            numbered = True
        elif kind is Kind.FILLERS:
            if numbered and word in ("my", "his", "her", "our", "their"):
                return Label(Kind.CALL, 1 + others)
            fillers = 1
        elif kind is Kind.LINKS:
            continue
        elif word in _BREAKS or word[0].isdigit():
            if others:  # The label belongs to another sentence, line or value.
                break
            fillers = 1
        elif kind is None or (kind is Kind.LINE and (others or fillers)):
            if numbered and not others:  # "Badge number": the number of something else.
                break
            fillers, others = 1, others + 1
        else:
            return Label(kind, fillers + others)
    return _NO_LABEL


def _kind_of_compound(word: str) -> Kind:
    stem = word.removesuffix("nummer").removesuffix("nr")
    return _KINDS.get(stem) or _KINDS.get(f"{stem}_nummer", Kind.REFERENCE)


def kind_after(text: str, end: int) -> Kind:
    """What a closing word says, as in "555 0100 (mobile)"."""
    match = _AFTER.compiled.match(text, end, end + 20)
    return _KINDS.get((match[1] or match[2]).lower(), Kind.UNKNOWN) if match else Kind.UNKNOWN
