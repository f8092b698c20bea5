"""The audit log: one line of JSON for each scan, with counts and names but no text."""

import json
import os
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from hookwright.guardrail.engine import Evidence
from hookwright.guardrail.results import Decision
from hookwright.guardrail.rules import Route
from hookwright.host.errors import ConfigError

VERSION = 1


class AuditLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._append(b"")  # Fail now rather than in the first scan.

    def record(self, route: Route, length: int, decision: Decision, evidence: Evidence) -> None:
        counts = Counter((f.detector, f.tag, f.plugin, f.action) for f in decision.findings)
        failed = {failure.plugin or "unknown" for failure in decision.failures}
        entry = {
            "version": VERSION,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "boundary": route.boundary,
            "tool": route.tool,
            "agent": route.agent,
            "length": length,
            "action": decision.action,
            "findings": [
                {"detector": name, "tag": tag, "plugin": plugin, "action": action, "count": count}
                for (name, tag, plugin, action), count in counts.items()
            ],
            "failed": sorted(failed.union(evidence.lapses)),
            "seconds": {name: round(seconds, 6) for name, seconds in evidence.seconds.items()},
        }
        self._append(json.dumps(entry).encode() + b"\n")

    def _append(self, line: bytes) -> None:
        # One write to a file opened for it: threads and processes can share the log, and it can
        # be rotated at any time.
        try:
            with open(self._path, "ab", opener=_private) as file:
                file.write(line)
        except OSError as error:
            raise ConfigError(f"guardrail.audit_log: {self._path}: {error.strerror}.") from None


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
