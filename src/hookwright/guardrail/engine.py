"""Runs every detector over a text. One pass of RE2 picks the patterns worth a closer look."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

import re2

from hookwright.contracts.detection import Detector, Finding, PatternDetector, as_detector
from hookwright.contracts.dialects import fold
from hookwright.contracts.matching import Match, Matcher, context_source, matcher, re2_options
from hookwright.guardrail.reports import name_of, read_report
from hookwright.host.errors import PLUGIN_FAULTS, PluginError

if TYPE_CHECKING:
    from hookwright.host.outcomes import Outcome
    from hookwright.host.plugin import Plugin


@dataclass(slots=True)
class Evidence:
    """What the detectors have reported so far in one scan."""

    findings: list[Finding] = field(default_factory=list)
    failures: list[PluginError] = field(default_factory=list)
    lapses: list[str] = field(default_factory=list)  # Optional plugins that failed.
    seconds: dict[str, float] = field(default_factory=dict)  # By plugin.


class Pattern(NamedTuple):
    detector: PatternDetector
    matcher: Matcher
    source: Plugin
    timed: bool


class Engine:
    """The detectors of one revision of the plugins. It never changes, so threads can share it."""

    def __init__(self, outcomes: Iterable[Outcome[list[object]]]) -> None:
        self.patterns: list[Pattern] = []
        self.coded: list[tuple[Detector, str, Plugin]] = []
        self.failures: list[PluginError] = []
        self.tags: dict[str, set[str]] = {}  # By detector name.
        self.needs_pin = False  # Built-ins in this process hold nothing that a reload cleans up.
        # Of two findings with one span the first names the placeholder, so built-ins go first.
        for outcome in sorted(outcomes, key=lambda outcome: not outcome.source.builtin):
            source = outcome.source
            self.needs_pin |= source.isolated or not source.builtin
            if outcome.error and outcome.blocks:
                self.failures.append(outcome.error)
            for detector in map(as_detector, outcome.value or ()):
                tags = self.tags.setdefault(name_of(detector), set())
                if tag := getattr(detector, "tag", None):
                    tags.add(str(tag))
                if type(detector) is PatternDetector:
                    self.patterns.append(
                        Pattern(detector, matcher(detector.pattern), source, not source.builtin)
                    )
                else:
                    self.coded.append((detector, name_of(detector), source))
        self._build_prefilter()

    def _build_prefilter(self) -> None:
        """The set holds each pattern at its own index, then an always-true one, then contexts."""
        self._set = re2.Set.SearchSet(re2_options())
        for pattern in self.patterns:
            try:
                self._set.Add(pattern.matcher.loose.source.encode())
            except re2.error:  # Too large for RE2, so always a candidate.
                self._set.Add(rb"\A")
        self._always = self._set.Add(rb"\A")
        contexts = [tuple(pattern.detector.context) for pattern in self.patterns]
        indexes = {
            words: self._set.Add(context_source(words).encode())
            for words in dict.fromkeys(contexts)
            if words
        }
        self._needs = [indexes.get(words, self._always) for words in contexts]
        self._set.Compile()

    def candidates(self, folded: bytes, *, whole: bool = True) -> list[Pattern]:
        """The patterns that may match. In a text that is not whole, context may yet come."""
        hits = self._set.Match(folded)
        if not hits:  # RE2 ran out of memory, which it reports as no match at all.
            return self.patterns
        if len(hits) == 1:
            return []
        hits.sort()
        candidates = []
        for index in hits:
            if index < self._always and (self._needs[index] in hits or not whole):
                candidates.append(self.patterns[index])
        return candidates

    def find_patterns(self, text: str, evidence: Evidence) -> None:
        folded = fold(text)
        self.confirm_all(self.candidates(folded), text, folded, evidence)

    def confirm_all(
        self, candidates: list[Pattern], text: str, folded: bytes, evidence: Evidence
    ) -> None:
        for pattern in candidates:
            self.confirm(pattern, pattern.matcher.matches(text, folded), text, evidence)

    def confirm(
        self, pattern: Pattern, matches: Iterable[Match], text: str, evidence: Evidence
    ) -> None:
        detector, _, source, timed = pattern
        name, tag, severity = detector.name, detector.tag, detector.severity
        started = perf_counter() if timed else 0
        try:
            for match in matches:
                for start, end in detector.confirm(text, match):
                    evidence.findings.append(
                        Finding(name, start, end, tag, severity, "redact", source.name)
                    )
        except PLUGIN_FAULTS as error:
            _blame(source, name, error, evidence)
        if timed:
            _charge(source, started, evidence)

    def find_coded(self, text: str, evidence: Evidence) -> None:
        for detector, name, source in self.coded:
            started = perf_counter()
            try:
                findings = read_report(detector.detect(text), detector, text)
            except PLUGIN_FAULTS as error:
                _blame(source, f"{name}.detect", error, evidence)
            else:
                for finding in findings:
                    finding.plugin = source.name
                evidence.findings += findings
            _charge(source, started, evidence)


def _charge(source: Plugin, started: float, evidence: Evidence) -> None:
    seconds = perf_counter() - started
    source.usage.add(seconds)
    evidence.seconds[source.name] = evidence.seconds.get(source.name, 0) + seconds


def _blame(source: Plugin, during: str, error: BaseException, evidence: Evidence) -> None:
    # Not quoted, since a plugin's own message may hold the text that it was given.
    failure = source.blame(error, during, quote=False)
    if source.optional:
        evidence.lapses.append(source.name)
    elif all(str(failure) != str(known) for known in evidence.failures):
        evidence.failures.append(failure)
