"""The public face of scanning."""

from __future__ import annotations

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any, Self

from hookwright.contracts.dialects import fold
from hookwright.contracts.policy import BOUNDARIES, Boundary
from hookwright.guardrail.audit import AuditLog
from hookwright.guardrail.nested import Unscannable, Walk
from hookwright.guardrail.redaction import redact
from hookwright.guardrail.results import DataResult, ScanResult
from hookwright.guardrail.rules import Route
from hookwright.guardrail.scanner import Scanner
from hookwright.guardrail.stream import Stream
from hookwright.host.errors import PLUGIN_FAULTS, PluginError, suggest
from hookwright.host.plugin import Plugin
from hookwright.manager import PluginManager

_INPUT, _OUTPUT = Route("input"), Route("output")


class Guardrail:
    """Puts text through every plugin's detectors and the configured policy. Threads can share it.

    A fault in the policy raises `ConfigError`. A plugin that fails makes scans block.
    """

    def __init__(self, manager: PluginManager | None = None) -> None:
        self._owns_manager = manager is None
        self.manager = PluginManager() if manager is None else manager
        log = self.manager.config.guardrail.audit_log
        self._audit = AuditLog(log) if log else None
        self._built: tuple[int, Scanner] | None = None
        self.manager.load_plugins()
        self._scanner()

    @classmethod
    def from_config(cls, path: str | PathLike[str]) -> Self:
        manager = PluginManager.from_config(path)
        try:
            guardrail = cls(manager)
        except BaseException:
            manager.close()
            raise
        guardrail._owns_manager = True
        return guardrail

    def close(self) -> None:
        """Stop the plugins, unless the manager was handed in."""
        if self._owns_manager:
            self.manager.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def scan(self, text: str, *, tool: str | None = None, agent: str | None = None) -> ScanResult:
        """Check text on its way in."""
        return self._check(text, Route("input", tool, agent) if tool or agent else _INPUT)

    def guard(self, text: str, *, tool: str | None = None, agent: str | None = None) -> ScanResult:
        """Check text on its way out."""
        return self._check(text, Route("output", tool, agent) if tool or agent else _OUTPUT)

    def scan_data(
        self,
        data: Any,
        *,
        boundary: Boundary = "input",
        tool: str | None = None,
        agent: str | None = None,
        approved: bool = False,
    ) -> DataResult:
        """Check every string in nested data. If `approved`, what needs approval is allowed."""
        route = _route(boundary, tool, agent)
        with self.manager.pinned():
            scanner = self._scanner()
            walk = Walk(scanner, route, approved=approved)
            evidence = walk.evidence
            try:
                data = walk.visit(data)
            except Unscannable as problem:
                result = DataResult(walk.findings, "block", str(problem), evidence.failures)
            else:
                evidence.findings = walk.findings
                action, reason = scanner.decide(evidence, route, approved=approved)
                result = DataResult(walk.findings, action, reason, evidence.failures)
        if not result.blocked:
            result.data = data
        if self._audit:
            self._audit.record(route, walk.length, result, evidence)
        return result

    def redact_data(self, data: Any) -> Any:
        """Nested data with its findings replaced, for keeping. It neither blocks nor is audited.

        Raises `PluginError` if a plugin failed, and `ValueError` for data that cannot be made safe.
        """
        with self.manager.pinned():
            walk = Walk(self._scanner(), _OUTPUT, approved=False)
            safe = walk.visit(data)
        if failures := walk.evidence.failures:
            raise PluginError("\n".join(map(str, failures)))
        return safe

    def stream(
        self,
        chunks: Iterable[str],
        *,
        boundary: Boundary = "output",
        tool: str | None = None,
        agent: str | None = None,
    ) -> Iterator[str]:
        """Safe pieces of text, as soon as they are sure to be. Raises `BlockedError` on a block."""
        with self._streaming(_route(boundary, tool, agent)) as stream:
            for chunk in chunks:
                if safe := stream.feed(chunk):
                    yield safe
            if safe := stream.finish():
                yield safe

    async def astream(
        self,
        chunks: AsyncIterable[str],
        *,
        boundary: Boundary = "output",
        tool: str | None = None,
        agent: str | None = None,
    ) -> AsyncIterator[str]:
        """`stream`, for chunks that are awaited."""
        with self._streaming(_route(boundary, tool, agent)) as stream:
            async for chunk in chunks:
                if safe := stream.feed(chunk):
                    yield safe
            if safe := stream.finish():
                yield safe

    def list_plugins(self) -> list[Plugin]:
        """The plugins that were added to the built-in ones, each with `name` and `file_path`."""
        return [each for each in self.manager.plugins if not (each.builtin or each.skipped)]

    def list_plugin_adapters(self) -> dict[str, Any]:
        """The class of each tool adapter, by name."""
        return {name: offer.value for name, offer in self.manager.offers("adapters").items.items()}

    def plugin_adapter(self, name: str) -> Any:
        """An adapter that guards tools with this guardrail. The built-in one is `tools`."""
        offer = self.manager.offers("adapters").pick(name)
        try:
            return offer.value(self)
        except PLUGIN_FAULTS as error:
            raise offer.source.blame(error, name) from error

    def _scanner(self) -> Scanner:
        # Threads that race here build equal scanners, so no lock is needed.
        built, revision = self._built, self.manager.revision
        if built is None or built[0] != revision or (built[1].failures and built[1].claim_retry()):
            with self.manager.pinned():
                built = self._built = revision, Scanner(self.manager)
        return built[1]

    def _check(self, text: str, route: Route) -> ScanResult:
        if not isinstance(text, str):
            raise TypeError(f"expected str, not {type(text).__name__}. For data, use `scan_data`")
        scanner, folded = self._scanner(), fold(text)
        candidates = scanner.engine.candidates(folded)
        # Most texts end here, with no plugin's code to run and so no plugin to pin.
        if not candidates and scanner.passes_clean_text and not self._audit:
            return ScanResult([], "allow", "", [], text)
        if scanner.engine.needs_pin:
            with self.manager.pinned():
                if (current := self._scanner()) is not scanner:
                    scanner, candidates = current, current.engine.candidates(folded)
                evidence = scanner.examine(candidates, text, folded)
        else:
            evidence = scanner.examine(candidates, text, folded)
        if evidence.findings:
            evidence.findings = scanner.judge(text, evidence.findings, route)
        action, reason = scanner.decide(evidence, route)
        result = ScanResult(evidence.findings, action, reason, evidence.failures)
        if action == "allow":
            result.modified_text = text
        elif action == "redact":
            result.modified_text = redact(text, evidence.findings, scanner.style)
        if self._audit:
            self._audit.record(route, len(text), result, evidence)
        return result

    @contextmanager
    def _streaming(self, route: Route) -> Iterator[Stream]:
        with self.manager.pinned():
            stream = Stream(self._scanner(), route)
            try:
                yield stream
            finally:
                if self._audit:
                    self._audit.record(route, stream.length, stream.decision(), stream.evidence)


def _route(boundary: Boundary, tool: str | None, agent: str | None) -> Route:
    if boundary not in BOUNDARIES:
        raise ValueError(f"unknown boundary `{boundary}`. {suggest(str(boundary), BOUNDARIES)}")
    return Route(boundary, tool, agent)
