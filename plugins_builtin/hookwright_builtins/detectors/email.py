"""Finds email addresses, also those in accented Latin, Greek or Cyrillic letters."""

from hookwright import PatternDetector, hookimpl

from .shapes import Regex, Spans, end_of_escape

# Not every script: where words are not spaced, an address would swallow its sentence.
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏΆ-ώЀ-ӿ"
_PATTERN = (
    rf"[{_LETTER}0-9_][{_LETTER}0-9_.%+'-]{{0,63}}(?:@|%40)"
    rf"(?:[{_LETTER}0-9-]{{1,63}}\.){{1,8}}(?:xn--[a-z0-9-]{{2,20}}|[{_LETTER}]{{2,24}})"
)
# `logo@2x.png` is a file and `getty@tty1.service` a systemd unit. None is a top-level domain.
_FILE_NAME = Regex(r"\.(?:avif|css|gif|html|jpe?g|js|json|patch|png|service|svg|ts|txt|webp)$")
_URL_USER = Regex(r"://[^\s/?#\"',;]*$")
_VERSION = Regex(r"@\d+\.\d")
_STRING_PREFIX = Regex(r"[bfruN]'(?=[^']+')")


def _address(text: str, start: int, end: int) -> Spans:
    # The pattern takes along the `n` of `\n`, the `32m` of a colour, or the `u` of `u'...'`.
    if text[start - 1] in "\\[;" and text[(after := end_of_escape(text, start))] != "@":
        start = max(start, after)
    if prefix := _STRING_PREFIX.compiled.match(text, start, end + 1):
        start = prefix.end()
    value = text[start:end]
    if not (
        _FILE_NAME.compiled.search(value)
        or value.startswith("git@")
        or _VERSION.compiled.search(value)
        or ("@" in value and _URL_USER.compiled.search(text, 0, start))
    ):
        yield start, end


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "email",
            "personal.pii.email",
            _PATTERN,
            description="An email address",
            refine=_address,
        )
    ]
