"""What the `detectors` and `adapters` hooks return."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, Protocol

from hookwright.contracts.dialects import LOOKBEHIND, fold
from hookwright.contracts.matching import Match, context_pattern, matcher

Action = Literal["allow", "redact", "block", "require_approval"]

LOOKAHEAD = 32
"""How many characters after a match, on its line, can decide whether it counts."""

_CONTEXT_BEFORE = 64


@dataclass(slots=True)
class Finding:
    """Where a detector found something, in code points. It never holds the value."""

    detector: str
    start: int
    end: int
    tag: str = ""
    severity: str = "medium"
    action: Action = "redact"
    plugin: str = ""
    path: tuple[str | int, ...] = ()  # In nested data, the keys and indexes down to the string.


class Detector(Protocol):
    """Finds things with code of its own. It may also have a `name`, `tag` and `severity`."""

    def detect(self, text: str) -> Sequence[Any]:
        """Findings, or dicts with either `start` and `end` or the `match` itself."""


@dataclass(frozen=True)
class PatternDetector:
    """A detector declared as a Python regular expression. All of them share one pass over a text.

    A group named `value` narrows the finding to that part of the match. The value counts only if
    one of the `context` words stands near it and `check(value)` is true. Then
    `refine(text, start, end)`, given the value within its surroundings, yields the spans inside it
    that are findings. To load, it must find something in all `examples` and no `counterexamples`.
    """

    name: str
    tag: str
    pattern: str | re.Pattern[str]
    _: KW_ONLY
    severity: str = "medium"
    description: str = ""
    check: Callable[[str], object] | None = None
    refine: Callable[[str, int, int], Iterable[tuple[int, int]]] | None = None
    context: Sequence[str] = ()
    examples: Sequence[str] = ()
    counterexamples: Sequence[str] = ()

    @property
    def engine(self) -> Literal["re2", "re"]:
        return "re" if matcher(self.pattern).exact is None else "re2"

    def detect(self, text: str) -> list[Finding]:
        return [
            Finding(self.name, start, end, self.tag, self.severity)
            for match in matcher(self.pattern).matches(text, fold(text))
            for start, end in self.confirm(text, match)
        ]

    def confirm(self, text: str, match: Match) -> Sequence[tuple[int, int]]:
        """The spans of one match that are findings."""
        _, _, start, end = match
        if start == end:
            return ()
        if self.context or self.refine:
            # Show no more than a stream would have at hand, so both come to the same result.
            offset = start - LOOKBEHIND if start > LOOKBEHIND else 0
            around = text[offset : text.find("\n", end, end + LOOKAHEAD) + 1 or end + LOOKAHEAD]
        if self.context:
            words = context_pattern(tuple(self.context))
            if not words.search(around, start - offset - _CONTEXT_BEFORE):
                return ()
        if self.check and not self.check(text[start:end]):
            return ()
        if not self.refine:
            return ((start, end),)
        spans = []
        for first, last in self.refine(around, start - offset, end - offset):
            if not start <= first + offset < last + offset <= end:
                raise ValueError("`refine` must yield spans inside the one it was given")
            spans.append((first + offset, last + offset))
        return spans


def as_detector(value: Any) -> Detector:
    """The detector that an item from the `detectors` hook stands for."""
    if isinstance(value, type):
        raise ValueError(f"`{value.__name__}` is a class. Did you forget the parentheses?")
    if isinstance(value, tuple | list):
        if len(value) != 3 or not isinstance(value[2], str | re.Pattern):
            raise ValueError("a detector written as a tuple must be (name, tag, regex).")
        name, tag, pattern = value
        if isinstance(pattern, str):
            return PatternDetector(name, tag, f"(?i){pattern}")
        return PatternDetector(name, tag, re.compile(pattern.pattern, pattern.flags | re.I))
    detect = getattr(value, "detect", None)
    if not callable(detect):
        raise ValueError(
            f"{type(value).__name__} is no detector. Return a PatternDetector, "
            "a (name, tag, regex) tuple, or an object with `detect(text)`."
        )
    if inspect.iscoroutinefunction(detect):
        raise ValueError(f"`{type(value).__name__}.detect` is async. Make it a plain method.")
    detector: Detector = value
    return detector


def _check_detector(value: object) -> None:
    detector = as_detector(value)
    if isinstance(detector, PatternDetector):
        try:
            _check_declaration(detector)
        except ValueError as error:
            raise ValueError(f"detector `{detector.name}`: {error}.") from None


def _check_declaration(detector: PatternDetector) -> None:
    for field in ("name", "tag", "severity"):
        if not (isinstance(text := getattr(detector, field), str) and text):
            raise ValueError(f"`{field}` must be a string that is not empty")
    for field in ("context", "examples", "counterexamples"):
        texts = getattr(detector, field)
        if isinstance(texts, str) or not all(isinstance(t, str) and t.strip() for t in texts):
            raise ValueError(f"`{field}` must be a list of strings that are not blank")
    for field in ("check", "refine"):
        function = getattr(detector, field)
        if function and (not callable(function) or inspect.iscoroutinefunction(function)):
            raise ValueError(f"`{field}` must be a plain function")
    if not isinstance(getattr(detector.pattern, "pattern", detector.pattern), str):
        raise ValueError("`pattern` must be a string")
    try:
        matcher(detector.pattern)
    except ValueError as error:
        raise ValueError(f"bad pattern: {error}") from None
    # By number, since an example may look like the very thing that must stay out of logs.
    for number, example in enumerate(detector.examples, 1):
        if not detector.detect(example):
            raise ValueError(f"it finds nothing in example {number}. Mend one or the other")
    for number, example in enumerate(detector.counterexamples, 1):
        if detector.detect(example):
            raise ValueError(f"it matches counterexample {number}. Mend one or the other")


class ToolAdapter(Protocol):
    """Puts a guardrail around tools. It is built with the `Guardrail` as its one argument."""

    def wrap_tool(
        self, name: str, tool: Callable[..., Any], agent_id: str | None = None
    ) -> Callable[..., Any]: ...


def _check_adapter(factory: object) -> None:
    if not callable(factory):
        raise ValueError("an adapter must be a class, not an instance. Drop the parentheses.")


DetectorLike = Annotated[object, _check_detector]
AdapterFactory = Annotated[Any, _check_adapter]
