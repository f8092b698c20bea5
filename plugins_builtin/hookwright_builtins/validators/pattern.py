"""The `pattern` validator. It uses RE2, so no text can make it hang."""

from functools import cache
from typing import Annotated, Any, Self

import re2
from pydantic import AfterValidator, Field, model_validator

from hookwright import Data, ValidationResult, hookimpl
from hookwright_builtins.validators.common import line_at, plain, verdict


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


def _usable(pattern: str) -> str:
    if not pattern:
        raise ValueError("the pattern is empty")
    if "\b" in pattern:
        raise ValueError(r"the pattern holds a backspace: put one with \b in single quotes")
    try:
        _compiled(pattern)
    except re2.error as error:
        raise ValueError(
            f"not an RE2 pattern, which has no look-around or back-references: "
            f"{error.args[0].decode(errors='replace')}"
        ) from None
    return pattern


_Patterns = list[Annotated[str, AfterValidator(_usable)]]


class PatternSettings(Data):
    must_match: _Patterns = Field(default_factory=list)
    must_not_match: _Patterns = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_patterns(self) -> Self:
        if not self.must_match and not self.must_not_match:
            raise ValueError("nothing to check: list patterns in `must_match` or `must_not_match`")
        return self


class Pattern:
    """Checks a text against regular expressions that it must, or must not, match."""

    settings: PatternSettings

    @hookimpl
    def validate(self, text: str) -> ValidationResult:
        text = plain(text)
        missing = [
            f"Nothing matches `{pattern}`."
            for pattern in self.settings.must_match
            if not _compiled(pattern).search(text)
        ]
        found = [
            f"Line {line_at(text, match.start())} matches `{pattern}`, which is forbidden."
            for pattern in self.settings.must_not_match
            if (match := _compiled(pattern).search(text))
        ]
        return verdict("pattern", missing + found)
