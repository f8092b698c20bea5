"""A detector for each format that announces its issuer."""

from hookwright import PatternDetector

from ..shapes import Regex, Spans, end_of_escape
from .formats import FORMATS
from .values import is_placeholder

# A boundary, where `%3D` in a URL counts as one too.
_BOUNDARY = Regex(r"(?<![A-Za-z0-9])|(?<=%[0-9A-F]{2})")
_ANY_FORMAT = Regex("(?a)" + "|".join(FORMATS.values()))


def _token(text: str, start: int, end: int) -> Spans:
    stands_alone = _BOUNDARY.compiled.match(text, start) or end_of_escape(text, start) == start
    if stands_alone and not is_placeholder(text[start:end]):
        yield start, end


def has_known_format(value: str) -> bool:
    return _ANY_FORMAT.compiled.fullmatch(value) is not None


def provider_detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            kind, f"secret.{kind}", f"(?a){pattern}", severity="critical", refine=_token
        )
        for kind, pattern in FORMATS.items()
    ]
