"""Scans the strings in nested data, and keeps its structure."""

import copy
import dataclasses
import json
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping
from datetime import date, time, timedelta
from typing import Any

from pydantic import BaseModel

from hookwright.contracts.detection import Finding
from hookwright.guardrail.engine import Evidence
from hookwright.guardrail.redaction import redact
from hookwright.guardrail.rules import Route
from hookwright.guardrail.scanner import Scanner

MAX_DEPTH = 100
_MAX_KEY = 64  # Of a key, only the end is near enough to be context.

Path = tuple[str | int, ...]


class Unscannable(ValueError):
    """The data cannot be made safe, so must be blocked."""


class Walk:
    """One scan. A part with nothing to redact is returned itself, and any other as a copy."""

    def __init__(self, scanner: Scanner, route: Route, *, approved: bool) -> None:
        self._scanner, self._route, self._approved = scanner, route, approved
        self.findings: list[Finding] = []
        self.evidence = Evidence(failures=list(scanner.failures))
        self.length = 0

    def visit(self, value: Any, path: Path = (), key: str = "") -> Any:
        """`key` is the nearest name above the value, which may be its context."""
        if len(path) > MAX_DEPTH:
            raise Unscannable(f"the data is nested over {MAX_DEPTH} levels deep, or holds itself")
        if value is None or isinstance(value, bool | float | date | time | timedelta):
            return value
        if isinstance(value, str):
            return self._string(value, path, key)
        if isinstance(value, bytes | bytearray):
            text = value.decode("utf-8", "surrogateescape")
            safe = self._string(text, path, key)
            return value if safe is text else type(value)(safe.encode("utf-8", "surrogateescape"))
        if isinstance(value, Mapping):
            return self._mapping(value, path, key)
        if isinstance(value, list | tuple | set | frozenset):
            items = [self.visit(item, (*path, index), key) for index, item in enumerate(value)]
            if all(new is old for new, old in zip(items, value, strict=True)):
                return value
            return getattr(value, "_make", type(value))(items)
        if isinstance(value, BaseModel):
            changes = self._fields(dict(value), path)
            return value.model_copy(update=changes) if changes else value
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return self._dataclass(value, path)
        return self._other(value, path, key)

    def _string(self, text: str, path: Path, key: str) -> str:
        # Tool arguments often come as JSON in a string, whose escapes could hide a finding.
        if (parsed := _parse_json(text)) is None:
            return self._text(text, path, key)
        safe = self.visit(parsed, path, key)
        return text if safe is parsed else json.dumps(safe, ensure_ascii=text.isascii())

    def _text(self, text: str, path: Path, key: str = "") -> str:
        scanner, evidence = self._scanner, self.evidence
        self.length += len(text)
        scanner.find(text, evidence)
        findings = evidence.findings
        if key:
            prefix = f'"{key[-_MAX_KEY:]}": "'
            evidence.findings = []
            scanner.engine.find_patterns(f'{prefix}{text}"', evidence)
            for finding in evidence.findings:
                finding.start = max(finding.start - len(prefix), 0)
                finding.end = min(finding.end - len(prefix), len(text))
            findings += [finding for finding in evidence.findings if finding.start < finding.end]
        findings = scanner.judge(text, findings, self._route)
        for finding in findings:
            finding.path = path
            if self._approved and finding.action == "require_approval":
                finding.action = "allow"
        self.findings += findings
        if all(finding.action == "allow" for finding in findings):
            return text
        return redact(text, findings, scanner.style)

    def _mapping(self, mapping: Mapping[Any, Any], path: Path, outer_key: str) -> Any:
        safe: dict[Any, Any] = {}
        changed = False
        for key, value in mapping.items():
            known = len(self.findings)
            safe_key = name = self.visit(key, path)
            # A path must not spell out a key that is itself a finding.
            step = str(key) if len(self.findings) == known else f"<{self.findings[-1].detector}>"
            number = len(safe)
            while safe_key is not key and (name in safe or name in mapping):
                number += 1
                name = f"{safe_key}#{number}"
            safe[name] = self.visit(
                value, (*path, step), key if isinstance(key, str) else outer_key
            )
            changed |= name is not key or safe[name] is not value
        if not changed:
            return mapping
        if not isinstance(mapping, dict):
            return safe
        same_kind = copy.copy(mapping)
        same_kind.clear()
        same_kind.update(safe)
        return same_kind

    def _fields(self, fields: dict[str, Any], path: Path) -> dict[str, Any]:
        """Those that had to change."""
        safe = {name: self.visit(value, (*path, name), name) for name, value in fields.items()}
        return {name: value for name, value in safe.items() if value is not fields[name]}

    def _dataclass(self, value: Any, path: Path) -> Any:
        fields = {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
        if changes := self._fields(fields, path):
            value = copy.copy(value)
            for name, safe in changes.items():
                object.__setattr__(value, name, safe)
        return value

    def _other(self, value: Any, path: Path, key: str) -> Any:
        kind = type(value).__name__
        if isinstance(value, Iterator | AsyncIterator | Awaitable):
            raise Unscannable(f"a {kind} cannot be scanned. Pass its contents, or use `stream`")
        try:
            text = str(value)
        except Exception as error:
            raise Unscannable(f"str() of a {kind} raised {type(error).__name__}") from None
        safe = self._text(text, path, key)
        if safe is text:
            return value
        if isinstance(value, int):
            return safe
        raise Unscannable(f"a {kind} holds a finding but cannot be rewritten. Pass it as a string")


def _parse_json(text: str) -> Any:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        return None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError("parsing would drop a value unseen")
    return mapping
