"""Tell a real credential from the placeholders and code that stand in the same places."""

from ..shapes import Regex

_FILLER = Regex(r"x{8}|X{8}|0{20}")
# Short words and numbers with joints between them: `your-key-here`, `settings.API_KEY2`.
_WORD = r"(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})?\d{0,4}"
_WORDS = Regex(rf"{_WORD}(?:[-_./]{_WORD})+")
_TEMPLATE = Regex(r"\$[{(]|^\$(?:[A-Za-z_]+|[A-Z_0-9]+)$|[{<\[%].*[}>\]%]|%[s(]|\*\*|\.\.\.|…")
_STAND_IN = Regex(
    r"(?i)^\D*passw\D*$|^(?:my|the)?_?(?:pass|pwd?|secret|token)$|your|example|sample|dummy|placeholder"
    r"|change_?(?:me|it)|redacted|^x+$"
)
_PIECES = Regex(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_SHORT_HASH = Regex(r"[0-9a-f]{1,19}")
_NUMBERS = Regex(r"\d+")


def is_placeholder(token: str) -> bool:
    """Whether something in a provider's format is filler, or words."""
    return bool(_FILLER.compiled.search(token) or _WORDS.compiled.fullmatch(token))


def is_stand_in(password: str) -> bool:
    """Whether a password is a template variable, a mask, or a word such as `password`."""
    return bool(_TEMPLATE.compiled.search(password) or _STAND_IN.compiled.search(password))


def is_noise(value: str) -> bool:
    """Whether a value changes too often for words or code, whatever symbols it holds."""
    pieces = _PIECES.compiled.findall(value[:256])
    letters = "".join(pieces)
    return (
        len(pieces) >= 5
        and len(letters) < 2.5 * len(pieces)
        and len(set(letters)) >= 7
        and not (letters.isdigit() or is_placeholder(value[:256]))
    )


def looks_random(value: str) -> bool:
    """Random text changes between letters, cases and digits far more often than names do.

    Shannon entropy cannot tell the two apart at these lengths.
    """
    value = value[:256]
    if is_placeholder(value) or is_stand_in(value) or len(set(value)) < 8:
        return False
    if _SHORT_HASH.compiled.fullmatch(value):
        return False
    pieces = _PIECES.compiled.findall(value)
    numbers = len(_NUMBERS.compiled.findall(value))
    if numbers >= 2 and value.isalnum() and (value.islower() or value.isupper()):
        return True  # In one case the runs of letters are long, but no name is written so.
    mean_length = sum(map(len, pieces)) / max(len(pieces), 1)
    return mean_length < (5 if numbers >= 3 else 3)
