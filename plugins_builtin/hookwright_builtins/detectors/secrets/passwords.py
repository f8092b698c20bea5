"""Passwords, which have no format: in URLs, assigned to a name, or merely next to one."""

from ..shapes import Regex, Spans
from .places import ASSIGN, BESIDE
from .providers import has_known_format
from .values import is_noise, is_placeholder, is_stand_in, looks_random

# The second choice holds a slash that should have been encoded.
IN_URL = (
    r"""://[^\s:/?#"'<>]{0,128}:(?P<value>[^\s/?"<>`]{1,256}|[^\s/?"<>`:@][^\s?"<>`:@]{1,255})"""
    r"@[\w\[${]"
)
_NAME = "(?i:passw(?:or)?[dt]|passphrase|pwd|_pass)"
_QUOTED = "|".join(rf"{q}(?:[^\s{q}\\]|\\.){{8,}}(?:[^\n{q}\\]|\\.)*{q}" for q in "\"'")
ASSIGNED = rf"""{_NAME}{ASSIGN}(?P<value>{_QUOTED}|\\?["'`]?[^\s"'`;,\\]{{8,}})"""
_PLAIN = r"""[^\s"'`;,\\<>()\[\]{}]"""
NEARBY = (
    rf"(?:{_NAME}{BESIDE}|mysql[^\n]* -p|-(?:u|-user) [\w.@-]{{1,64}}:)"  # The last as in curl.
    rf"""(?P<value>{_PLAIN}{{8,}}(?:[^\s"'`\\<]*{_PLAIN})?)"""
)
_CODE = Regex(r"[(\[].*[)\]]|[(\[]$|^[$/~]|\w\.[A-Za-z_]{2}|://|^[a-z]+(?:[A-Z][a-z]+)+\d?$")
_BRACKET = Regex(r"[(\[{]")
# A date, version or address; a path through menus or fields; the name of a secret kept elsewhere.
_OTHER_VALUE = Regex(
    r"[\^~]?\d+(?:[-.:]\d+){2}|(?:[A-Z]?[a-z]+[:>]){2}|[a-z]+:[a-z/]+/|ENC\[|[a-z]+://"
)
_CHARACTER_CLASSES = [Regex(members) for members in ("[a-z]", "[A-Z]", r"\d", r"[\W]")]
_PORT = Regex(r"\d+[,;|'/]")


def is_url_password(value: str) -> bool:
    if is_stand_in(value) or _PORT.compiled.match(value) or has_known_format(value):
        return False
    return "/" not in value or is_noise(value)


def is_strong(value: str) -> bool:
    """Whether a value is so random that a weak hint makes it a password."""
    return is_noise(value) and not (_OTHER_VALUE.compiled.match(value) or has_known_format(value))


def assigned_password(text: str, start: int, end: int) -> Spans:
    """A value in quotes is judged by its first word, and found up to the closing quote."""
    quoted = text[start] in "\"'" and text[end - 1] == text[start]
    if quoted:
        start, end = start + 1, end - 1
    else:
        start = end - len(text[start:end].lstrip("\\\"'`"))
    word = "".join(text[start:end][:128].split()[:1]).rstrip(".:")
    # By chance, a strong password often holds something that looks like code or a template.
    literal = quoted or not _BRACKET.compiled.search(word)
    if (literal and is_strong(word)) or _is_plausible(word):
        yield start, end


def _is_plausible(value: str) -> bool:
    if is_stand_in(value) or is_placeholder(value) or has_known_format(value):
        return False
    if _CODE.compiled.search(value) or _OTHER_VALUE.compiled.match(value):
        return False
    lower, upper, digit, symbol = (bool(c.compiled.search(value)) for c in _CHARACTER_CLASSES)
    return (digit and lower + upper + symbol >= 2) or (len(value) >= 12 and looks_random(value))
