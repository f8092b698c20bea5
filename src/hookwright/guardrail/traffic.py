"""Sums up an audit log."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from hookwright.guardrail.audit import VERSION
from hookwright.guardrail.rules import Route
from hookwright.host.errors import InputError


class Sighting(NamedTuple):
    route: Route
    detector: str
    tag: str
    plugin: str
    action: str


@dataclass
class Traffic:
    scans: int = 0
    sightings: Counter[Sighting] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)  # These three are by plugin.
    calls: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)
    unreadable: list[int] = field(default_factory=list)  # Line numbers.

    def add(self, entry: dict[str, Any]) -> None:
        # Read all of it before counting any, so that a damaged entry counts for nothing.
        route = Route(entry["boundary"], entry["tool"], entry["agent"])
        sightings = {
            Sighting(route, *(each[key] for key in Sighting._fields[1:])): int(each["count"])
            for each in entry["findings"]
        }
        failed = set(entry["failed"])
        timings = {plugin: float(seconds) for plugin, seconds in entry["seconds"].items()}
        self.scans += 1
        self.sightings.update(sightings)
        self.failures.update(failed)
        for plugin, seconds in timings.items():
            self.calls[plugin] += 1
            self.seconds[plugin] = self.seconds.get(plugin, 0) + seconds


def read_traffic(path: Path, since: datetime) -> Traffic:
    traffic = Traffic()
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. The first scan starts the log.") from None
    with file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                entry = json.loads(line)
                version = int(entry["version"])
                if version == VERSION and datetime.fromisoformat(entry["time"]) >= since:
                    traffic.add(entry)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                traffic.unreadable.append(number)  # As after a crash in the middle of a write.
                continue
            if version != VERSION:
                raise InputError(
                    f"{path}:{number}: this entry has version {version}, and this hookwright "
                    f"reads version {VERSION}. Upgrade it."
                )
    return traffic
