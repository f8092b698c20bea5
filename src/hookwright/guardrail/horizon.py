"""Tells where the end of an unfinished text may be the beginning of a match."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from hookwright.contracts.dialects import LoosePartial, Partial
from hookwright.contracts.matching import Matcher, compile_re2


class Horizon:
    def __init__(self, matchers: Sequence[Matcher]) -> None:
        self._lazy = [_Lazy(each) for each in matchers if each.loose.lazy]
        self._greedy = _reaching_the_end([each for each in matchers if not each.loose.lazy])

    def first_open(self, text: str, folded: bytes, position: int) -> int:
        """The first place from `position` on at which more text could make or change a match."""
        first = _search(self._greedy, folded, position)
        for lazy in self._lazy:
            first = min(first, lazy.first_open(text, folded, position))
        return first


class _Lazy:
    """`BEGIN.*?END` could match up to any later END, but is known to stop at the first."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._partial = compile_re2(Partial(matcher.tree).source)

    @cached_property
    def _loose(self) -> Any:
        return _reaching_the_end([self._matcher])

    def first_open(self, text: str, folded: bytes, position: int) -> int:
        if self._partial is None or not self._matcher.is_exact(text):
            return _search(self._loose, folded, position)
        spans = (match.span() for match in self._partial.finditer(folded, position))
        return next((start for start, end in spans if end == len(folded)), position)


def _reaching_the_end(matchers: Sequence[Matcher]) -> Any:
    choices = "|".join(LoosePartial(each.tree).source for each in matchers)
    return compile_re2(rf"(?:{choices}|)\z")


def _search(expression: Any, folded: bytes, position: int) -> int:
    # Patterns too large for RE2 promise nothing.
    return position if expression is None else int(expression.search(folded, position).start())
