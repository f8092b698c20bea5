"""Tells where the end of an unfinished text may be the beginning of a match."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from hookwright.contracts.dialects import LoosePartial, Partial
from hookwright.contracts.matching import Matcher, compile_re2

_TRIES = 32
_GROUP = 25  # Patterns in one backward search. With many more, RE2's cache of states overflows.


class Horizon:
    def __init__(self, matchers: Sequence[Matcher]) -> None:
        greedy = _Greedy([each for each in matchers if not each.loose.lazy])
        self._parts = [greedy, *(_Lazy(each) for each in matchers if each.loose.lazy)]

    def first_open(self, text: str, folded: bytes, position: int) -> int:
        """The first place from `position` on at which more text could make or change a match."""
        return min([part.first_open(text, folded, position) for part in self._parts])


class _Greedy:
    def __init__(self, matchers: Sequence[Matcher]) -> None:
        self._sources = [LoosePartial(each.tree).source for each in matchers]
        self._all = _reaching_the_end(self._sources)

    @cached_property
    def _groups(self) -> list[Any]:
        starts = range(0, len(self._sources), _GROUP)
        return [_reaching_the_end(self._sources[start : start + _GROUP]) for start in starts]

    def first_open(self, text: str, folded: bytes, position: int) -> int:
        if self._all is None:  # Patterns too large for RE2 promise nothing.
            return position
        # A search runs backwards from the end, where any state of any pattern is possible. For the
        # few characters of a usual chunk, trying each start forwards is far cheaper.
        stop = min(position + _TRIES, len(folded))
        for start in range(position, stop):
            if self._all.fullmatch(folded, start):
                return start
        if stop == len(folded):
            return stop
        starts: list[int] = [group.search(folded, stop).start() for group in self._groups]
        return min(starts, default=len(folded))


class _Lazy(_Greedy):
    """`BEGIN.*?END` could match up to any later END, but is known to stop at the first."""

    def __init__(self, matcher: Matcher) -> None:
        super().__init__([matcher])
        self._matcher = matcher
        self._partial = compile_re2(Partial(matcher.tree).source)

    def first_open(self, text: str, folded: bytes, position: int) -> int:
        if self._partial is None or not self._matcher.is_exact(text):
            return super().first_open(text, folded, position)
        spans = (match.span() for match in self._partial.finditer(folded, position))
        return next((start for start, end in spans if end == len(folded)), position)


def _reaching_the_end(sources: Sequence[str]) -> Any:
    return compile_re2(rf"(?:{'|'.join(sources)}|)\z")
