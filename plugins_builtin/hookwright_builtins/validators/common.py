"""What the validators share."""

from hookwright import ValidationResult

_MAX_LISTED = 10


def plain(text: str) -> str:
    """The text without the marks of how it was saved, which must not change a verdict."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def verdict(validator: str, problems: list[str]) -> ValidationResult:
    """Pass if there are no problems. These may quote the settings, but never the text."""
    details = " ".join(problems[:_MAX_LISTED])
    if len(problems) > _MAX_LISTED:
        details += f" And {len(problems) - _MAX_LISTED} more."
    passed = not problems
    return ValidationResult(
        validator=validator, passed=passed, score=float(passed), details=details
    )
