"""Secrets known by where they stand: in a key block, a URL, a header or an assignment."""

from collections.abc import Callable

from hookwright import PatternDetector

from ..shapes import Regex, Spans
from .providers import has_known_format
from .values import is_placeholder, is_stand_in, looks_random

# What parts a key's lines: in a file, a quoted mail, JSON, or a program's string literals.
_BREAK = r"""(?:[\s"',>#]|\\+[nr]|["']\s*\+)"""
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
_ARMOR = "[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
# The end is optional, so that a key cut short is found too.
_PRIVATE_KEY = (
    rf"-{{4,5}} ?BEGIN {_ARMOR}"
    rf"(?:{_BREAK}*(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{{1,100}}){{0,4}}"
    rf"{_BREAK}*{_BASE64}{{16,}}(?:{_BREAK}+{_BASE64}{{16,}})*"
    rf"(?:(?:{_BREAK}+{_BASE64}+){{0,2}}{_BREAK}*-{{4,5}} ?END {_ARMOR})?"
)
_URL_PASSWORD = r"""://[^\s:/?#"'<>]{0,128}:(?P<value>[^\s/?"<>`]{1,256})@[\w\[${]"""
_ASSIGN = r"""\\?["']?\]?[ \t]{0,24}(?::=|=>|[:=]| is:? )[ \t]{0,24}\\?["'`]?"""
_TOKEN = r"(?P<value>[\w+/~-][\w+/~.-]{14,}[\w+/~-]={0,2})"
_AWS_SECRET = rf"(?i:secret[ _-]?access[ _-]?key|aws[ _-]?secret(?:[ _-]?key)?){_ASSIGN}"
_KEY_NAME = (
    "(?i:(?:api|access|secret|private|auth|app|signing|encryption|master|license|subscription)"
    "[ _-]?key|secret(?:_key_base)?|token|credentials?)"
)
_PASSWORD = (
    rf"(?i:passw(?:or)?[dt]|passphrase|pwd|_pass){_ASSIGN}"
    r"""(?P<value>[^\s"'`;,\\]{8,128})"""
)
# These tokens page through results or make a request idempotent. They grant nothing, and nor
# does the name of a secret in an AWS resource name.
_HARMLESS_NAME = Regex(
    r"(?i)(?:next|page|pagination|continuation|sync|cursor|client|request|idempotency|change|lock)"
    r"[ _-]?token\W*$|:secret:$"
)
_NAMED_ELSEWHERE = Regex(rf"{_AWS_SECRET}$")
_CODE = Regex(r"[(\[].*[)\]]|[(\[]$|^[$/~]|\w\.[A-Za-z_]{2}|://|^[a-z]+(?:[A-Z][a-z]+)+\d?$")
_CHARACTER_CLASSES = [Regex(members) for members in ("[a-z]", "[A-Z]", r"\d", r"[\W]")]
_PORT = Regex(r"\d+[,;|']")


def _is_url_password(value: str) -> bool:
    return not (is_stand_in(value) or _PORT.compiled.match(value) or has_known_format(value))


def _is_unknown_token(value: str) -> bool:
    return looks_random(value) and not has_known_format(value)


def _assigned_token(text: str, start: int, end: int) -> Spans:
    name = text[max(0, start - 80) : start]
    if (
        text[end : end + 1] not in ("(", "[")
        and not _HARMLESS_NAME.compiled.search(name)
        and not (end - start == 40 and _NAMED_ELSEWHERE.compiled.search(name))
    ):
        yield start, end


def _is_password(value: str) -> bool:
    value = value.rstrip(".:")
    if is_stand_in(value) or is_placeholder(value) or _CODE.compiled.search(value):
        return False
    lower, upper, digit, symbol = (bool(c.compiled.search(value)) for c in _CHARACTER_CLASSES)
    varied = digit and lower + upper + symbol >= 2
    return (varied or (len(value) >= 12 and looks_random(value))) and not has_known_format(value)


def _detector(
    kind: str,
    pattern: str,
    check: Callable[[str], bool],
    refine: Callable[[str, int, int], Spans] | None = None,
) -> PatternDetector:
    return PatternDetector(
        kind, f"secret.{kind}", f"(?a){pattern}", severity="critical", check=check, refine=refine
    )


def generic_detectors() -> list[PatternDetector]:
    return [
        _detector("private_key", _PRIVATE_KEY, lambda key: not is_placeholder(key[:96])),
        _detector("aws_secret_key", _AWS_SECRET + r"(?P<value>[A-Za-z0-9+/]{40,})", _is_aws_secret),
        _detector(
            "azure_storage_key",
            r"(?:Account|SharedAccess)Key=(?P<value>[A-Za-z0-9+/]{43,}={0,2})",
            looks_random,
        ),
        _detector("url_password", _URL_PASSWORD, _is_url_password),
        _detector(
            "authorization",
            rf"(?:\b[Bb]earer|(?i:authorization){_ASSIGN}(?i:basic|token)) {_TOKEN}",
            _is_unknown_token,
        ),
        _detector("password", _PASSWORD, _is_password),
        _detector(
            "generic_secret", _KEY_NAME + _ASSIGN + _TOKEN, _is_unknown_token, _assigned_token
        ),
    ]


def _is_aws_secret(value: str) -> bool:
    return len(value) == 40 and not is_placeholder(value)
