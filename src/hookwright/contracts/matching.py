"""Finds a Python pattern's matches: with RE2 where that gives the same answer, else with `re`."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from hookwright.contracts.dialects import Loose, Rewrite

Match = tuple[int, int, int, int]
"""The start and end of a match, then those of its value."""


@cache
def re2_options() -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    options.max_mem = 64 << 20  # A ceiling for the automaton, which grows as text needs it.
    return options


def compile_re2(source: str) -> Any:
    """The compiled expression, or None if it is too large for RE2."""
    import re2

    try:
        return re2.compile(source.encode(), re2_options())
    except re2.error:
        return None


class Matcher:
    """One pattern. Each engine compiles it only when some text calls for that."""

    def __init__(self, pattern: str | re.Pattern[str]) -> None:
        self._pattern = pattern
        source, flags = (
            (pattern, 0) if isinstance(pattern, str) else (pattern.pattern, pattern.flags)
        )
        if "\b" in source:
            raise ValueError(r'it holds a backspace. Write \b in a raw string: r"\b..."')
        try:
            self.tree = _parser.parse(source, flags)
            self.loose = Loose(self.tree)
            if not self.loose.expressible:
                re.compile(pattern)  # Only the compiler finds faults in a lookbehind.
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"it does not compile: {error}") from None
        if not self.tree.getwidth()[0]:
            raise ValueError("it can match empty text. Require at least one character")
        self._has_value = "value" in self.tree.state.groupdict

    @cached_property
    def exact(self) -> Any:
        """The pattern in RE2, or None if RE2 cannot express it."""
        return compile_re2(Rewrite(self.tree).source) if self.loose.expressible else None

    @cached_property
    def _locator(self) -> Any:
        return compile_re2(self.loose.source)

    @cached_property
    def _python(self) -> re.Pattern[str]:
        return re.compile(self._pattern)

    def is_exact(self, text: str) -> bool:
        """Whether RE2 alone gives the answer that `re` would for this text."""
        return self.exact is not None and (self.loose.foldable or text.isascii())

    def matches(self, text: str, folded: bytes, position: int = 0) -> Iterator[Match]:
        """The matches that `re.finditer` would give."""
        value: int | str
        if self.is_exact(text):
            found, value = self.exact.finditer(folded, position), self._has_value and 1
        else:
            found, value = self._confirmed(text, folded, position), self._has_value and "value"
        for match in found:
            whole = match.span()
            part = match.span(value) if value else whole
            yield whole + (whole if part[0] < 0 else part)

    def _confirmed(self, text: str, folded: bytes, position: int) -> Iterator[re.Match[str]]:
        """Let RE2 skip to each stretch that might match, so `re` backtracks through no other."""
        if self._locator is None:
            yield from self._python.finditer(text, position)
            return
        while stretch := self._locator.search(folded, position):
            position, end = stretch.span()
            while True:
                if not (match := self._python.search(text, position)):
                    return
                yield match
                position = match.end()
                if position >= end:
                    break


# Kept here rather than on the detectors, which must pickle.
matcher = lru_cache(maxsize=4096)(Matcher)

_LETTER = "[A-Za-zÀ-ɏ]"
_HUMP = "(?<=[a-z])(?=[A-Z])"
_GAP = r"[ \t\n_.\-]{0,3}"
_ESCAPED = r"(?<=\\[nrt])"  # In serialized JSON, a word may follow the two characters `\n`.


@lru_cache(maxsize=1024)
def context_pattern(words: tuple[str, ...]) -> re.Pattern[str]:
    """Finds any of the words, alone or as a part of a snake_case or camelCase name."""
    choices = "|".join(_GAP.join(map(re.escape, word.split())) for word in words)
    start, end = f"(?<!{_LETTER})|{_HUMP}|{_ESCAPED}", f"(?!{_LETTER})|{_HUMP}"
    return re.compile(f"(?:{start})(?i:(?:{choices})s?)(?:{end})")


def context_source(words: tuple[str, ...]) -> str:
    """RE2 source that matches wherever `context_pattern` does."""

    def spell(character: str) -> str:
        if character == " ":
            return _GAP
        if not character.isascii():
            return r"[iks\x80]"
        if character in "iksIKS":  # Each has a twin outside ASCII when case is ignored.
            return rf"[{character}\x80]"
        return character if character.isalnum() else rf"\x{ord(character):02x}"

    return "(?i)" + "|".join("".join(map(spell, " ".join(word.split()))) for word in words)
