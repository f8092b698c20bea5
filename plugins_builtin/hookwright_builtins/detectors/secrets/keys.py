"""Private keys, from `BEGIN` to `END`, however their lines are dressed."""

from .values import is_placeholder

# What parts a key's lines: in a file, a quoted mail, JSON, or a program's string literals.
_BREAK = r"""(?:[\s"',>#]|\\+[nr]|["']\s*\+)"""
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
_ARMOR = "[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
# Both stop at four dashes, so no search runs past the next `BEGIN`, and time stays linear.
_ANYTHING, _LINE = "(?:-{0,3}[^-])*", r"(?:-{0,3}[^-\n])*"
_END = rf"-{{4,}} ?END {_ARMOR}"

_WHOLE = rf"{_ANYTHING}{_BASE64}{{40}}{_ANYTHING}{_END}"
_PLAIN = (
    rf"(?:{_BREAK}*(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{{1,100}}){{0,4}}"
    rf"{_BREAK}*{_BASE64}{{16,}}(?:{_BREAK}+{_BASE64}{{16,}})*"
    rf"(?:(?:{_BREAK}+{_BASE64}+){{0,2}}{_BREAK}*{_END})?"
)
_PREFIXED = rf"(?:\r?\n{_LINE}-?{_BASE64}{{60,}})+"  # By line numbers or a log's times, say.
# The last two need no end, so that a key cut short is found too.
PRIVATE_KEY = rf"-{{4,5}} ?BEGIN {_ARMOR}(?:{_WHOLE}|{_PLAIN}|{_PREFIXED})"


def is_private_key(block: str) -> bool:
    return not is_placeholder(block[:96])
