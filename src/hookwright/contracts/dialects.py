"""Rewrites a Python regular expression for RE2, without changing what it means.

RE2 reads *folded* text: one byte per character, and 0x80 for every character outside ASCII. So its
offsets are code points, and neither its syntax nor its idea of `\\s` or `\\w` ever applies, because
each character class is spelt out from Python's own parse of the pattern.
"""

import re
from functools import cache
from re import _constants as op  # type: ignore[attr-defined]
from typing import Any

LOOKBEHIND = 160
"""How many characters before a match a stream remembers."""

ANYTHING = r"[\x00-\x80]*"
_MAX_COUNT = 1000  # RE2's limit on a repeat.
_FOLD = bytes(range(0x80)) + b"\x80" * 0x80
_CONTINUATIONS = bytes(range(0x80, 0xC0))

# A set of folded characters is an int, with one bit for each.
_OTHER = 1 << 0x80
_ASCII = _OTHER - 1
_UPPER = (1 << 26) - 1 << ord("A")
_CASE_TWINS = {0x130: "i", 0x131: "i", 0x17F: "s", 0x212A: "k"}  # Equal to `re`, ignoring case.
_CATEGORIES = {
    op.CATEGORY_DIGIT: r"\d",
    op.CATEGORY_NOT_DIGIT: r"\D",
    op.CATEGORY_SPACE: r"\s",
    op.CATEGORY_NOT_SPACE: r"\S",
    op.CATEGORY_WORD: r"\w",
    op.CATEGORY_NOT_WORD: r"\W",
}
# Plain ints: arithmetic on re's flag enum would dominate start-up.
_A, _I, _M, _S, _U = map(int, (re.ASCII, re.IGNORECASE, re.MULTILINE, re.DOTALL, re.UNICODE))


def fold(text: str) -> bytes:
    if text.isascii():
        return text.encode()
    return text.encode("utf-8", "surrogatepass").translate(_FOLD, _CONTINUATIONS)


@cache
def _category(category: Any, flags: int) -> int:
    found = re.findall(_CATEGORIES[category], _FOLD[:0x80].decode(), flags)
    return sum(1 << ord(character) for character in found)


@cache
def _characters(kind: Any, argument: Any, flags: int) -> tuple[str, int, bool]:
    """One character of a pattern: its source, its set, and whether folding loses nothing."""
    items: list[tuple[Any, Any]]
    if kind is op.ANY:
        items = [(op.NEGATE, None)] + ([] if flags & _S else [(op.LITERAL, ord("\n"))])
    elif kind is op.IN:
        items = argument
    else:
        items = [(op.NEGATE, None)] * (kind is op.NOT_LITERAL) + [(op.LITERAL, argument)]
    members, some_others = 0, False
    unicode_case = flags & _I and not flags & _A
    for item, value in items:
        if item is op.CATEGORY:
            members |= _category(value, flags & _A)
            some_others |= not flags & _A
            if flags & _A and _CATEGORIES[value].isupper():
                members |= _OTHER
        elif item is not op.NEGATE:
            low, high = (value, value) if item is op.LITERAL else value
            members |= (2 << min(high, 0x7F)) - (1 << min(low, 0x80))
            if low <= 0x80 and high == 0x10FFFF:
                members |= _OTHER
            else:
                some_others |= high >= 0x80
            for code, letter in _CASE_TWINS.items() if unicode_case else ():
                members |= (low <= code <= high) << ord(letter)
    if flags & _I:
        members |= (members & _UPPER) << 32 | (members >> 32) & _UPPER
    if unicode_case:
        some_others |= any(members >> ord(letter) & 1 for letter in _CASE_TWINS.values())
    if items[0][0] is op.NEGATE:
        members ^= _ASCII | _OTHER
    if some_others:
        members |= _OTHER
    runs = re.finditer("1+", f"{members:b}"[::-1])
    ranges = "".join(rf"\x{run.start():02x}-\x{run.end() - 1:02x}" for run in runs)
    source = f"[{ranges}]" if members else r"[^\x00-\xff]"
    if members.bit_count() == 1:
        source = ranges[:4]
    return source, members, not some_others


class Rewrite:
    """The pattern as RE2 source that matches the same in ASCII text, if it is `expressible`."""

    _captures = True

    def __init__(self, tree: Any) -> None:
        self.expressible = True
        self.foldable = True  # It treats all non-ASCII characters alike, so holds for any text.
        self.lazy = False
        self._state = tree.state
        self.source = self._sequence(tree, int(tree.state.flags))

    def _sequence(self, nodes: Any, flags: int) -> str:
        return "".join([self._node(kind, argument, flags) for kind, argument in nodes.data])

    def _node(self, kind: Any, argument: Any, flags: int) -> str:
        if kind in (op.LITERAL, op.IN, op.NOT_LITERAL, op.ANY):
            key = tuple(argument) if kind is op.IN else argument
            source, self._members, foldable = _characters(kind, key, flags)
            self.foldable &= foldable
            return self._step(source)
        if kind is op.BRANCH:
            return f"(?:{'|'.join([self._sequence(each, flags) for each in argument[1]])})"
        if kind is op.SUBPATTERN:
            group, added, removed, body = argument
            flags = (flags & ~_A if added & _U else flags) & ~removed | added
            named = self._captures and group and group == self._state.groupdict.get("value")
            return f"({'' if named else '?:'}{self._sequence(body, flags)})"
        if kind in (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT):
            low, high, body = argument
            # The two engines leave a loop that can match nothing at different times.
            if kind is op.POSSESSIVE_REPEAT or (high > 1 and not body.getwidth()[0]):
                self.expressible = False
            self.lazy |= kind is op.MIN_REPEAT
            source = self._sequence(body, flags)
            low, high = self._counts(low, None if high is op.MAXREPEAT else high, body)
            return f"(?:{source}){{{low},{'' if high is None else high}}}" + "?" * (
                kind is op.MIN_REPEAT
            )
        if kind is op.AT:
            return self._position(argument, flags)
        self.expressible = False
        return self._approximate(kind, argument, flags)

    def _position(self, where: Any, flags: int) -> str:
        if where in (op.AT_BOUNDARY, op.AT_NON_BOUNDARY):
            if not flags & _A:
                self.foldable = False
            return self._boundary(r"\b" if where is op.AT_BOUNDARY else r"\B", flags)
        if where is op.AT_END and not flags & _M:  # Python's `$` also stands before a last "\n".
            self.expressible = False
            return self._lookahead(r"\n")
        if where is op.AT_END_STRING:
            return r"\z"
        if where is op.AT_END:
            return "(?m:$)"
        return self._step("(?m:^)" if where is op.AT_BEGINNING and flags & _M else r"\A")

    def _approximate(self, kind: Any, argument: Any, flags: int) -> str:
        """What RE2 lacks, as source that matches at least as much."""
        if kind is op.ATOMIC_GROUP:
            return self._sequence(argument, flags)
        if kind is op.GROUPREF:
            widest = self._state.groupwidths[argument][1]
            return ANYTHING if widest > _MAX_COUNT else f"{ANYTHING[:-1]}{{0,{widest}}}"
        if kind is op.GROUPREF_EXISTS:
            choices = [self._sequence(each, flags) if each else "" for each in argument[1:]]
            return f"(?:{'|'.join(choices)})"
        if kind is op.FAILURE:
            return ""
        if kind not in (op.ASSERT, op.ASSERT_NOT):
            return ANYTHING
        direction, body = argument
        source = self._sequence(body, flags)
        if re.search(r"(?<!\\)\((?!\?)", source):
            raise ValueError("its `value` group is inside a lookaround. Move the group out")
        return self._lookahead(source) if direction > 0 else self._lookbehind(body)

    # What the other dialects change.

    def _step(self, source: str) -> str:
        return source

    def _boundary(self, source: str, flags: int) -> str:
        return self._step(source)

    def _counts(self, low: int, high: int | None, body: Any) -> tuple[int, int | None]:
        return low, high

    def _lookahead(self, source: str) -> str:
        return ""

    def _lookbehind(self, body: Any) -> str:
        return ""


class Loose(Rewrite):
    """Matches wherever the pattern does, in any text, and is small enough to share an automaton."""

    def _boundary(self, source: str, flags: int) -> str:
        return self._step(source) if flags & _A else ""

    def _counts(self, low: int, high: int | None, body: Any) -> tuple[int, int | None]:
        return (low, high) if high is not None and high <= 4 else (min(low, 16), None)


class Partial(Rewrite):
    """Like `Rewrite`, but a match may also break off at the end of the text."""

    _captures = False  # A group would take RE2 off its fastest engine.

    def _step(self, source: str) -> str:
        return rf"(?:{source}|\z)"


class LoosePartial(Loose, Partial):
    """Reaches the end of the text from wherever more text could still change a match."""

    def _counts(self, low: int, high: int | None, body: Any) -> tuple[int, int | None]:
        # Counting within one word buys little promptness and costs many automaton states.
        one_word = body.getwidth() == (1, 1) and not self._members & (_OTHER | 1 << ord(" "))
        if high is None or high > (4 if one_word else _MAX_COUNT):
            return min(low, 4), None
        return low, high

    def _lookahead(self, source: str) -> str:
        return rf"(?:{source}\z|)"

    def _lookbehind(self, body: Any) -> str:
        # One that sees further than a stream remembers, or that itself looks around, never settles.
        unsettled = body.getwidth()[1] >= LOOKBEHIND or re.search(r"ASSERT|AT_END\b", repr(body))
        return rf"(?:{ANYTHING}\z|)" if unsettled else ""
