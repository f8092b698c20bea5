"""Turns whatever a plugin's `detect` returns into findings."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from hookwright.contracts.detection import Detector, Finding
from hookwright.host.problems import Breach

_TAG_OF_TYPE = {"pii_detected": "personal.pii", "secret_detected": "secret"}


def name_of(detector: Detector) -> str:
    return str(getattr(detector, "name", None) or type(detector).__name__)


def read_report(report: object, detector: Detector, text: str) -> list[Finding]:
    if not isinstance(report, list | tuple | Iterator):
        raise Breach(f"returned {type(report).__name__}.", "Return a list, empty for no findings.")
    findings = []
    located: set[tuple[str, str, str, str]] = set()
    for item in report:
        get = item.get if isinstance(item, Mapping) else partial(_attribute, item)
        name = str(get("detector") or name_of(detector))
        severity = str(get("severity") or getattr(detector, "severity", "medium"))
        tag = str(get("tag") or getattr(detector, "tag", None) or _tag_of(get("type")))
        start, end, match = get("start"), get("end"), get("match")
        if type(start) is int and type(end) is int:
            if not 0 <= start < end <= len(text):
                raise Breach(
                    "returned a span that is empty or outside the text.", "Count in code points."
                )
            if isinstance(match, str) and match and text[start:end] != match:
                raise Breach("returned a span that is not its `match`.", "Count in code points.")
            findings.append(Finding(name, start, end, tag, severity))
        elif not (isinstance(match, str) and match):
            raise Breach(
                f"returned a {type(item).__name__} that says nothing of where the finding is.",
                "Return a dict with `start` and `end`, or with the `match` itself.",
            )
        elif (name, tag, severity, match) not in located:
            located.add((name, tag, severity, match))
            findings += [Finding(name, *span, tag, severity) for span in _occurrences(match, text)]
    return findings


def _attribute(item: object, name: str) -> Any:
    return getattr(item, name, None)


def _tag_of(kind: object) -> str:
    return _TAG_OF_TYPE.get(str(kind), "custom")


def _occurrences(match: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(match)
    if start < 0:
        raise Breach("returned a `match` that is not in the text.", "Give it as it stands there.")
    while start >= 0:
        yield start, start + len(match)
        start = text.find(match, start + 1)  # Overlapping ones too, or a tail would survive.
