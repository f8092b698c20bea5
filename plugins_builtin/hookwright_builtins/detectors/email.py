"""Finds email addresses, also those in accented Latin, Greek or Cyrillic letters."""

from hookwright import PatternDetector, hookimpl

from .shapes import Regex, Spans

# Not every script: where words are not spaced, an address would swallow its sentence.
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏΆ-ώЀ-ӿ"
_PATTERN = (
    rf"[{_LETTER}0-9_][{_LETTER}0-9_.%+'-]{{0,63}}(?:@|%40)"
    rf"(?:[{_LETTER}0-9-]{{1,63}}\.){{1,8}}(?:xn--[a-z0-9-]{{2,20}}|[{_LETTER}]{{2,24}})"
)
# `logo@2x.png` is a file and `getty@tty1.service` a systemd unit. None is a top-level domain.
_SUFFIXES = frozenset(
    "avif css gif html jpeg jpg js json patch png service socket svg ts txt webp".split()
)
_URL_USER = Regex(r"://[^\s/@\"',;]*$")


def _address(text: str, start: int, end: int) -> Spans:
    before = text[max(0, start - 64) : start]
    if before.endswith("\\") and text[start] in "nrt" and text[start + 1] != "@":
        start += 1
    elif text[end : end + 1] == "'" and "'" in text[start:end]:  # A quoted one, as in u'...'.
        start = text.index("'", start) + 1
    value = text[start:end]
    if (
        value.rpartition(".")[2].lower() not in _SUFFIXES
        and not value.startswith(("git@", "@"))
        and not ("://" in before and "@" in value and _is_url_user(before))
    ):
        yield start, end


def _is_url_user(before: str) -> bool:
    return _URL_USER.compiled.search(before) is not None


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
