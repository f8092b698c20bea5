"""The `required_terms` and `forbidden_terms` validators."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from hookwright import Data, ValidationResult, hookimpl
from hookwright_builtins.validators.common import line_at, plain, verdict

# Thai, Lao, Chinese, Japanese and Korean mark no word's end, so their letters extend no word.
_LETTER = re.compile(r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


class TermSettings(Data):
    terms: list[str] = Field(default_factory=list)
    case_sensitive: bool = False
    whole_words: bool = True

    @model_validator(mode="after")
    def _has_terms(self) -> Self:
        if not self.terms:
            raise ValueError("nothing to check: list some `terms`")
        if not all(self.fold(term).strip() for term in self.terms):
            raise ValueError("one of the `terms` is empty")
        return self

    def fold(self, text: str) -> str:
        """One spelling for what a reader takes to be the same."""
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", plain(text))).replace("’", "'")
        return text if self.case_sensitive else text.casefold()


class _Terms:
    settings: TermSettings

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        words = {term: self.settings.fold(term).split() for term in self.settings.terms}
        return {term: re.compile(r"\s+".join(map(re.escape, words[term]))) for term in words}

    def _lines(self, text: str) -> Iterator[tuple[str, int | None]]:
        """Each term, with the first line that holds it."""
        text = self.settings.fold(text)
        for term, pattern in self._patterns.items():
            match = pattern.search(text)
            while match and self.settings.whole_words and _splits_a_word(text, *match.span()):
                match = pattern.search(text, match.start() + 1)
            yield term, line_at(text, match.start()) if match else None


def _splits_a_word(text: str, start: int, end: int) -> bool:
    return any(
        edge and _LETTER.match(text, edge - 1) and _LETTER.match(text, edge)
        for edge in (start, end)
    )


class RequiredTerms(_Terms):
    """Checks that a text holds every one of some words or phrases."""

    settings: TermSettings

    @hookimpl
    def validate(self, text: str) -> ValidationResult:
        missing = [f"`{term}` is missing." for term, line in self._lines(text) if not line]
        return verdict("required_terms", missing)


class ForbiddenTerms(_Terms):
    """Checks that a text holds none of some words or phrases."""

    settings: TermSettings

    @hookimpl
    def validate(self, text: str) -> ValidationResult:
        found = [f"`{term}` is forbidden (line {n})." for term, n in self._lines(text) if n]
        return verdict("forbidden_terms", found)
