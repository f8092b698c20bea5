"""Detectors, rules and redaction, as they stand at one revision of the plugins."""

from __future__ import annotations

from functools import cached_property, lru_cache, partial
from math import inf
from time import monotonic
from typing import TYPE_CHECKING

from hookwright.contracts.detection import Action, Finding
from hookwright.contracts.policy import Rule
from hookwright.guardrail.engine import Engine, Evidence, Pattern
from hookwright.guardrail.horizon import Horizon
from hookwright.guardrail.redaction import choose_style
from hookwright.guardrail.rules import Route, check_rules, chosen_rules, first_rule, is_under
from hookwright.host.errors import ConfigError, PluginError

if TYPE_CHECKING:
    from hookwright.manager import PluginManager

STRICTNESS = {"allow": 0, "redact": 1, "require_approval": 2, "block": 3}
RETRY_SECONDS = 5


def ruling(
    rules: list[Rule], route: Route, detector: str = "", tag: str = ""
) -> tuple[Action, str]:
    """The action for a finding or, given no detector, for the crossing itself; and the reason."""
    rule = first_rule(rules, route, detector, tag)
    if rule is None:
        if is_under(tag, "secret"):
            return "block", f"{detector}: secrets are blocked"
        return ("redact" if detector else "allow"), ""
    if rule.action in ("allow", "redact"):
        return (rule.action if detector else "allow"), ""
    verb = "blocked" if rule.action == "block" else "approval required"
    reason = rule.reason or f"{verb} by " + (f"rule `{rule.name}`" if rule.name else "the policy")
    return rule.action, f"{detector}: {reason}" if detector else reason


class Scanner:
    def __init__(self, manager: PluginManager) -> None:
        self.engine = Engine(manager.hook.detectors.outcomes())
        self.failures = list(self.engine.failures)
        self.style = choose_style(manager.config.guardrail)
        self.rules: list[Rule] = []
        try:
            self.rules = chosen_rules(manager)
        except ConfigError:
            raise
        except PluginError as failure:
            if all(failure.plugin != known.plugin for known in self.failures):
                self.failures.append(failure)
        for each in self.failures:  # Or else the first sign would be a blocked scan.
            if (plugin := manager.find(each.plugin or "")) and not plugin.load_error:
                plugin.warn_once(each, ("guardrail", PluginError))
        if not self.failures:  # Or else a missing detector has a cause, which is named already.
            check_rules(self.rules, self.engine)
        # A plugin that loaded and then failed in a call may do better, as in a restarted worker.
        failed = {failure.plugin for failure in self.failures}
        may_recover = any(each.name in failed and not each.error for each in manager.plugins)
        self._retry_at = monotonic() + RETRY_SECONDS if may_recover else inf
        self._allowed = frozenset(manager.config.guardrail.allow)
        self._ruling = lru_cache(maxsize=4096)(partial(ruling, self.rules))
        stops_all = any(
            rule.action not in ("allow", "redact")
            and not (rule.condition.types or rule.condition.data_tags)
            for rule in self.rules
        )
        self.passes_clean_text = not (self.failures or self.engine.coded or stops_all)

    @cached_property
    def horizon(self) -> Horizon:
        return Horizon([pattern.matcher for pattern in self.engine.patterns])

    def claim_retry(self) -> bool:
        """Whether to ask the plugins again. The caller that hears yes does so for all others."""
        if monotonic() < self._retry_at:
            return False
        self._retry_at = monotonic() + RETRY_SECONDS
        return True

    def examine(self, candidates: list[Pattern], text: str, folded: bytes) -> Evidence:
        """What the candidates, and the detectors written as code, report of a whole text."""
        evidence = Evidence([], self.failures.copy(), [], {})
        self.engine.confirm_all(candidates, text, folded, evidence)
        if self.engine.coded:
            self.engine.find_coded(text, evidence)
        return evidence

    def find(self, text: str, evidence: Evidence) -> None:
        """Put the text's findings in place of the evidence's."""
        evidence.findings = []
        self.engine.find_patterns(text, evidence)
        if self.engine.coded:
            self.engine.find_coded(text, evidence)

    def judge(self, text: str, findings: list[Finding], route: Route) -> list[Finding]:
        """The findings in order and without repeats, each with its action."""
        if len(findings) > 1:
            unique = {(f.start, f.end, f.detector, f.tag, f.plugin): f for f in findings}
            findings = sorted(unique.values(), key=lambda finding: (finding.start, -finding.end))
        allowed_until = 0  # Whatever lies inside an allowed value is allowed with it.
        for finding in findings:
            if self._allowed and text[finding.start : finding.end] in self._allowed:
                allowed_until = max(allowed_until, finding.end)
            if finding.end <= allowed_until:
                finding.action = "allow"
            else:
                finding.action = self._ruling(route, finding.detector, finding.tag)[0]
        return findings

    def decide(
        self, evidence: Evidence, route: Route, *, approved: bool = False
    ) -> tuple[Action, str]:
        """The strictest action, and why."""
        if evidence.failures:
            return "block", "the scan is incomplete: " + "\n".join(map(str, evidence.failures))
        action, reason = self._ruling(route)
        if approved and action == "require_approval":
            action, reason = "allow", ""
        if not evidence.findings:
            return action, reason
        reasons = {reason: None} if reason else {}
        redacted: dict[str, None] = {}
        for finding in evidence.findings:
            if STRICTNESS[finding.action] > STRICTNESS[action]:
                action = finding.action
            if finding.action == "redact":
                redacted[finding.detector] = None
            elif finding.action != "allow":
                reasons[self._ruling(route, finding.detector, finding.tag)[1]] = None
        if action == "redact":
            return action, "redacted " + ", ".join(redacted)
        return action, "; ".join(reasons)
