"""What a run found. Only `TextReport.text` holds any of the text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from hookwright.contracts.review import CritiqueResult, ValidationResult

MAX_KEPT = 1000


class Status(StrEnum):
    """From best to worst."""

    CLEAN = "clean"
    REDACTED = "redacted"
    BLOCKED = "blocked"  # by the policy
    INVALID = "invalid"  # it failed a validator
    MALFORMED = "malformed"  # a record with no text to scan
    UNREADABLE = "unreadable"  # a file that is not text
    INCOMPLETE = "incomplete"  # a plugin failed


class Located(NamedTuple):
    """A finding. Lines and columns count from 1, in characters."""

    detector: str
    tag: str
    severity: str
    action: str
    line: int | None = None
    column: int | None = None
    path: tuple[str | int, ...] = ()  # the keys that lead to it, in JSON or among fields


class TextReport(NamedTuple):
    """The verdict on one text. `text` is the safe text, or None unless it passed."""

    status: Status
    text: Any = None
    findings: Sequence[Located] = ()
    reason: str = ""
    validations: Sequence[ValidationResult] = ()
    critiques: Sequence[CritiqueResult] = ()
    failures: Sequence[str] = ()

    def __bool__(self) -> bool:
        return self.passed

    @property
    def passed(self) -> bool:
        return self.text is not None

    @property
    def notable(self) -> bool:
        """There is more to say of it than that it is clean."""
        if self.findings or self.text is None:
            return True
        return bool(self.critiques) and any(each.needs_improvement for each in self.critiques)


class Item(NamedTuple):
    """The verdict on a file or, if `line` is given, on the record that starts there."""

    file: str
    line: int | None
    report: TextReport


@dataclass
class BulkReport:
    """The totals of a run, and the first thousand items that did not pass."""

    counts: Counter[Status] = field(default_factory=Counter)
    findings: Counter[str] = field(default_factory=Counter)
    withheld: list[Item] = field(default_factory=list)
    written: bool = False

    def __bool__(self) -> bool:
        return self.passed

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def kept(self) -> int:
        return self.counts[Status.CLEAN] + self.counts[Status.REDACTED]

    @property
    def passed(self) -> bool:
        return self.kept == self.total

    def add(self, other: "BulkReport") -> None:
        self.counts += other.counts
        self.findings += other.findings
        self.withheld += other.withheld[: MAX_KEPT - len(self.withheld)]
