"""Scans the strings in nested data, and keeps its structure."""

import copy
import dataclasses
import inspect
from bisect import bisect
from collections.abc import AsyncIterator, Awaitable, Iterable, Iterator, Mapping
from datetime import date, time, timedelta
from enum import Enum
from itertools import accumulate
from typing import Any

from pydantic import BaseModel

from hookwright.contracts.detection import Finding
from hookwright.guardrail.engine import Evidence
from hookwright.guardrail.redaction import redact
from hookwright.guardrail.rules import Route
from hookwright.guardrail.scanner import Scanner
from hookwright.records import json_documents, splice_documents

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
            parts = self._across_lines(value)
            items = [
                self._text(item, (*path, index), key, parts[index])
                if index in parts
                else self.visit(item, (*path, index), key)
                for index, item in enumerate(value)
            ]
            if all(new is old for new, old in zip(items, value, strict=True)):
                return value
            return getattr(value, "_make", type(value))(items)
        if isinstance(value, BaseModel):
            return self._model(value, path)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return self._dataclass(value, path)
        return self._other(value, path, key)

    def _string(self, text: str, path: Path, key: str) -> str:
        # Tool arguments often come as JSON in a string, whose escapes could hide a finding.
        if not (documents := json_documents(text)):
            return self._text(text, path, key)
        safe = [self.visit(document.data, path, key) for document in documents]
        return splice_documents(text, documents, safe)

    def _text(self, text: str, path: Path, key: str, known: Iterable[Finding] = ()) -> str:
        scanner, evidence = self._scanner, self.evidence
        self.length += len(text)
        scanner.find(text, evidence)
        findings = [*evidence.findings, *known]
        if key:
            prefix = f'"{key[-_MAX_KEY:]}": "'
            evidence.findings = []
            # A quote in the text must not seem to end it.
            scanner.engine.find_patterns(prefix + text.replace('"', "'") + '"', evidence)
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

    def _across_lines(self, items: Any) -> dict[int, list[Finding]]:
        """In a list of lines, each one's part of the findings that span several, as keys do."""
        parts: dict[int, list[Finding]] = {}
        if len(items) < 2 or not all(isinstance(item, str) for item in items):
            return parts
        self.evidence.findings = []
        self._scanner.engine.find_patterns("\n".join(items), self.evidence)
        starts = list(accumulate((len(item) + 1 for item in items), initial=0))
        for finding in self.evidence.findings:
            lines = range(bisect(starts, finding.start) - 1, bisect(starts, finding.end - 1))
            for index in lines if len(lines) > 1 else ():
                start = max(finding.start, starts[index]) - starts[index]
                end = min(finding.end, starts[index + 1] - 1) - starts[index]
                if start < end:
                    part = dataclasses.replace(finding, start=start, end=end)
                    parts.setdefault(index, []).append(part)
        return parts

    def _mapping(self, mapping: Mapping[Any, Any], path: Path, outer_key: str) -> Any:
        safe: dict[Any, Any] = {}
        changed = False
        for key, value in mapping.items():
            known = len(self.findings)
            safe_key = name = self.visit(key, path)
            step = key if isinstance(key, str) else str(key)
            if len(self.findings) > known:  # A path must not spell out a finding.
                step = f"<{self.findings[-1].detector}>"
            number = len(safe)
            while safe_key is not key and (name in safe or name in mapping):
                number += 1
                name = f"{safe_key}#{number}"
            safe[name] = self.visit(value, (*path, step), _context(mapping, key, outer_key))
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

    def _model(self, model: BaseModel, path: Path) -> BaseModel:
        if changes := self._fields(dict(model), path):
            model = model.model_copy(update=changes)
        kind = type(model)
        try:
            computed = {name: getattr(model, name) for name in kind.model_computed_fields}
        except Exception as error:
            problem = f"a computed field of a {kind.__name__} raised {type(error).__name__}"
            raise Unscannable(problem) from None
        if self._fields(computed, path):
            raise Unscannable(f"a computed field of a {kind.__name__} holds a finding")
        return model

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
            text = str(value.value if isinstance(value, Enum) else value)
        except Exception as error:
            raise Unscannable(f"str() of a {kind} raised {type(error).__name__}") from None
        if " at 0x" in text and not inspect.isroutine(value):
            raise Unscannable(f"a {kind} does not show its contents. Pass them as plain data")
        safe = self._text(text, path, key)
        if safe is text:
            return value
        if isinstance(value, int):
            return safe
        raise Unscannable(f"a {kind} holds a finding but cannot be rewritten. Pass it as a string")


def _context(mapping: Mapping[Any, Any], key: object, outer_key: str) -> str:
    """The name that says what the value under a key is."""
    if key == "value" and isinstance(name := mapping.get("name") or mapping.get("key"), str):
        return name
    return key if isinstance(key, str) and key not in ("value", "number") else outer_key
