"""What a scan returns."""

from dataclasses import dataclass, field
from typing import Any

from hookwright.contracts.detection import Action, Finding
from hookwright.host.errors import PluginError


@dataclass(slots=True)
class Decision:
    """The findings, and the strictest action that they or the rules call for."""

    findings: list[Finding]
    action: Action
    reason: str
    failures: list[PluginError]

    @property
    def blocked(self) -> bool:
        """Also true while approval is wanted, and whenever a plugin failed."""
        return self.action in ("block", "require_approval")

    @property
    def modified(self) -> bool:
        return self.action != "allow"


@dataclass(slots=True)
class ScanResult(Decision):
    """`modified_text` is always what may be passed on: the text, redacted text, or nothing."""

    modified_text: str = field(default="", repr=False)


@dataclass(slots=True)
class DataResult(Decision):
    """`data` is what may be passed on, and None if blocked."""

    data: Any = field(default=None, repr=False)


class BlockedError(RuntimeError):
    """A stream or a tool call was stopped. `result` says why."""

    def __init__(self, result: Decision) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return self.result.reason
