"""Secrets known by where they stand: in a key block, a URL, a header or an assignment."""

from collections.abc import Callable

from hookwright import PatternDetector

from ..shapes import Regex, Spans
from . import keys, passwords
from .places import ASSIGN, BESIDE, QUOTE
from .providers import has_known_format
from .values import is_placeholder, looks_random

_ASSIGN = ASSIGN + QUOTE
# With a tail after `%`, `!` or `:`, which must not be left behind.
_TOKEN = r"(?P<value>[\w+/~-][\w+/~.-]{14,}[\w+/~-](?:[%!:][\w+/~-]+)*={0,2})"
_AWS_SECRET = (
    r"(?i:secret[ _-]?access[ _-]?key|aws[ _-]?secret(?:[ _-]?key)?)"
    rf"(?: \[[\w*]+\])?{_ASSIGN}"  # `aws configure` shows the old value in brackets.
)
_KEY_NAME = (
    "(?i:(?:(?:api|access|secret|private|auth|app|signing|encryption|master|license|subscription)"
    '[ _-]?key|secret(?:_key_base)?|token|credentials?|"auth|(?-i:[A-Z]_KEY))'
    r"(?:_(?:prod|production|staging|dev|test|live|old|new|\d))?)"
)
_IN_QUOTES = r"""["'](?P<value>[^\s"'\\]{16,})["']"""
_SYMBOL = Regex(r"[^\w+/~.=-]")
# These tokens page through results or make a request idempotent. They grant nothing, and nor
# does a key that is public or finds a record, or the name of a secret in an AWS resource name.
_HARMLESS_NAME = Regex(
    r"(?i)(?:next|page|pagination|continuation|sync|cursor|client|request|idempotency|change|lock)"
    r"[ _-]?token\W*$|:secret:$|authorization\W+token $"
    r"|(?:pub|public|publishable|site|cache|partition|idempotency|object|gpg)_key\W*$"
)
_NAMED_ELSEWHERE = Regex(rf"{_AWS_SECRET}$")
_WALLET = Regex(r"0x[0-9A-Fa-f]{40}")  # A public address, which is often called a token.


def _is_unknown_token(value: str) -> bool:
    return looks_random(value) and not (
        has_known_format(value) or _WALLET.compiled.fullmatch(value)
    )


def _assigned_token(text: str, start: int, end: int) -> Spans:
    name = text[max(0, start - 80) : start]
    if (
        text[end : end + 1] not in ("(", "[")
        and not _HARMLESS_NAME.compiled.search(name)
        and not (end - start == 40 and _NAMED_ELSEWHERE.compiled.search(name))
    ):
        yield start, end


def _is_key_with_symbols(value: str) -> bool:
    return _SYMBOL.compiled.search(value) is not None and passwords.is_strong(value)


def _detector(
    kind: str,
    pattern: str,
    check: Callable[[str], bool] | None,
    refine: Callable[[str, int, int], Spans] | None = None,
) -> PatternDetector:
    return PatternDetector(
        kind, f"secret.{kind}", f"(?a){pattern}", severity="critical", check=check, refine=refine
    )


def generic_detectors() -> list[PatternDetector]:
    return [
        _detector("private_key", keys.PRIVATE_KEY, keys.is_private_key),
        _detector("aws_secret_key", _AWS_SECRET + r"(?P<value>[A-Za-z0-9+/]{40,})", _is_aws_secret),
        _detector(
            "azure_storage_key",
            r"(?:Account|SharedAccess)Key=(?P<value>[A-Za-z0-9+/]{43,}={0,2})",
            looks_random,
        ),
        _detector("url_password", passwords.IN_URL, passwords.is_url_password),
        _detector("url_password", r"://(?P<value>\w{40,})@\w", _is_unknown_token),
        _detector(
            "authorization",
            rf"(?:\b[Bb]earer|(?i:authorization){_ASSIGN}(?i:basic|token)) {_TOKEN}",
            _is_unknown_token,
        ),
        _detector("password", passwords.ASSIGNED, None, passwords.assigned_password),
        _detector("password", passwords.NEARBY, passwords.is_strong),
        # Apart, since a match that is turned down would hide another that begins inside it.
        *(
            _detector("generic_secret", _KEY_NAME + rest, check, _assigned_token)
            for rest, check in (
                (_ASSIGN + _TOKEN, _is_unknown_token),
                (BESIDE + _TOKEN, _is_unknown_token),
                (ASSIGN + _IN_QUOTES, _is_key_with_symbols),
            )
        ),
    ]


def _is_aws_secret(value: str) -> bool:
    return len(value) == 40 and not is_placeholder(value)
