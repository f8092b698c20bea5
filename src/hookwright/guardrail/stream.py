"""Scans text that arrives in pieces, with the result that the whole would have had."""

from hookwright.contracts.detection import LOOKAHEAD, Finding
from hookwright.contracts.dialects import LOOKBEHIND, fold
from hookwright.contracts.matching import Match
from hookwright.guardrail.engine import Evidence, Pattern
from hookwright.guardrail.redaction import redact
from hookwright.guardrail.results import BlockedError, Decision
from hookwright.guardrail.rules import Route
from hookwright.guardrail.scanner import Scanner

_EAGER = 1024  # With more than this held back, wait for it to grow by a quarter: time stays linear.


class Stream:
    """Releases text up to a cut that no match crosses, and that no later text can move."""

    def __init__(self, scanner: Scanner, route: Route) -> None:
        self._scanner, self._route = scanner, route
        self._released = ""  # The last of it, for patterns that look behind.
        self._held: list[str] = []
        self._wait = 0
        self._findings: list[Finding] = []
        self.length = 0
        self.evidence = Evidence(failures=list(scanner.failures))

    def feed(self, chunk: str) -> str:
        """The safe text that this chunk sets free."""
        if not isinstance(chunk, str):
            raise TypeError(f"a stream's chunks must be str, not {type(chunk).__name__}")
        self._held.append(chunk)
        self._wait -= len(chunk)
        # A detector written as code may judge any part of a text by any other.
        if self._wait > 0 or self._scanner.engine.coded:
            return ""
        return self._release(last=False)

    def finish(self) -> str:
        return self._release(last=True)

    def decision(self) -> Decision:
        """On all that has been scanned so far."""
        self.evidence.findings = self._findings
        action, reason = self._scanner.decide(self.evidence, self._route)
        return Decision(self._findings, action, reason, self.evidence.failures)

    def _release(self, *, last: bool) -> str:
        scanner, evidence = self._scanner, self.evidence
        text = "".join([self._released, *self._held])
        start, folded = len(self._released), fold(text)
        cut = len(text) if last else scanner.horizon.first_open(text, folded, start)
        evidence.findings = []
        if cut > start:
            found = [
                (pattern, list(pattern.matcher.matches(text, folded, start)))
                for pattern in scanner.engine.candidates(folded, whole=last)
            ]
            cut = cut if last else _settle(cut, found, text)
            for pattern, matches in found:
                if settled := [match for match in matches if match[1] <= cut]:
                    scanner.engine.confirm(pattern, settled, text, evidence)
        scanner.engine.find_coded(text, evidence)
        held = len(text) - cut
        self._released, self._held = text[max(cut - LOOKBEHIND, 0) : cut], [text[cut:]]
        self._wait = held // 4 if held > _EAGER else 0
        return self._clean(text[start:cut], start)

    def _clean(self, piece: str, offset: int) -> str:
        scanner, evidence = self._scanner, self.evidence
        _shift(evidence.findings, -offset)
        findings = evidence.findings = scanner.judge(piece, evidence.findings, self._route)
        action, _ = scanner.decide(evidence, self._route)
        safe = redact(piece, findings, scanner.style)
        _shift(findings, self.length)
        self._findings += findings
        self.length += len(piece)
        if action not in ("allow", "redact"):
            raise BlockedError(self.decision())
        return safe


def _settle(cut: int, found: list[tuple[Pattern, list[Match]]], text: str) -> int:
    """Move the cut before each match that still awaits its surroundings, or that it would split."""
    spans = []
    for (detector, *_), matches in found:
        for start, end, _, value_end in matches:
            spans.append((start, end))
            if (
                (detector.context or detector.refine)
                and len(text) < value_end + LOOKAHEAD
                and text.find("\n", value_end) < 0
            ):
                cut = min(cut, start)
    for start, end in sorted(spans, reverse=True):
        if start < cut < end:
            cut = start
    return cut


def _shift(findings: list[Finding], distance: int) -> None:
    for finding in findings:
        finding.start += distance
        finding.end += distance
