"""Advice on a config, from what its guardrail has seen."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from hookwright.contracts.policy import Rule, as_policy
from hookwright.guardrail.engine import Engine
from hookwright.guardrail.rules import first_rule, is_under
from hookwright.guardrail.scanner import STRICTNESS, Scanner, ruling
from hookwright.guardrail.traffic import Sighting, Traffic
from hookwright.host.errors import quoted
from hookwright.manager import PluginManager

SLOW_SECONDS = 0.01
_ENOUGH_SCANS = 100  # With fewer, silence says nothing of a detector.


@dataclass
class Advice:
    kind: str
    subject: str
    message: str
    lines: str  # TOML for the config.


def advise(manager: PluginManager, traffic: Traffic) -> list[Advice]:
    """The most pressing first."""
    scanner = Scanner(manager)
    rules = scanner.rules
    templates = list(_fitting_templates(manager, traffic, rules))
    # The config's own rules go first, so one for these would undo the template advised above it.
    covered = {detector for _, detectors in templates for detector in detectors}
    return [
        *_failing(manager, traffic),
        *_slow(manager, traffic),
        *(advice for advice, _ in templates),
        *(advice for advice in _without_rule(traffic, rules) if advice.subject not in covered),
        *_unused(manager, traffic, scanner.engine),
    ]


def _listed(manager: PluginManager, key: str, *plugins: str) -> str:
    names = dict.fromkeys([*getattr(manager.config.plugins, key), *plugins])
    return f"[plugins]\n{key} = {_toml(list(names))}"


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _failing(manager: PluginManager, traffic: Traffic) -> Iterator[Advice]:
    now = {failure.plugin: failure.error for failure in manager.failures}
    for name in dict.fromkeys([*now, *traffic.failures]):
        plugin = manager.find(name)
        if plugin is None or plugin.skipped:
            continue
        message = f"`{name}` failed in {traffic.failures[name]} of {traffic.scans} scans."
        if name in now:
            message += f" It does not load:\n{now[name]}\n"
        else:
            message += " "
        if plugin.optional:
            yield Advice(
                "failing",
                name,
                message + "Mend it, or switch it off:",
                _listed(manager, "disable", name),
            )
        else:
            message += "Mend it, or accept that text may pass without it:"
            yield Advice("failing", name, message, _listed(manager, "optional", name))


def _slow(manager: PluginManager, traffic: Traffic) -> Iterator[Advice]:
    for name, seconds in traffic.seconds.items():
        plugin, mean = manager.find(name), seconds / traffic.calls[name]
        if mean >= SLOW_SECONDS and plugin and not plugin.skipped:
            message = (
                f"`{name}` takes {mean * 1000:.0f} ms a scan. Speed it up (a PatternDetector "
                "runs only on text that may match), or switch it off:"
            )
            yield Advice("slow", name, message, _listed(manager, "disable", name))


def _fitting_templates(
    manager: PluginManager, traffic: Traffic, rules: list[Rule]
) -> Iterator[tuple[Advice, list[str]]]:
    """Those that are never more lenient on the traffic, and the detectors they are stricter on."""

    def strictness(candidate: list[Rule], seen: Sighting) -> int:
        return STRICTNESS[ruling(candidate, seen.route, seen.detector, seen.tag)[0]]

    own = sorted(manager.config.guardrail.rules, key=lambda rule: rule.priority)
    for name, offer in manager.offers("policy_templates").items.items():
        other = own + as_policy(offer.value).rules()
        change = {s: strictness(other, s) - strictness(rules, s) for s in traffic.sightings}
        stricter = [seen for seen in change if change[seen] > 0 and first_rule(other, *seen[:3])]
        if stricter and min(change.values()) >= 0:
            count = sum(traffic.sightings[seen] for seen in stricter)
            detectors = sorted({seen.detector for seen in stricter})
            kinds = ", ".join(detectors)
            message = f"`{name}` is stricter on {count} of the findings ({kinds}). To use it:"
            yield Advice("template", name, message, f"policy = {_toml(name)}"), detectors


def _without_rule(traffic: Traffic, rules: list[Rule]) -> Iterator[Advice]:
    counts: Counter[tuple[str, str]] = Counter()
    for (route, detector, tag, _, taken), count in traffic.sightings.items():
        # With no rule, only the list of allowed values lets a finding through.
        if taken != "allow" and first_rule(rules, route, detector, tag) is None:
            counts[detector, ruling(rules, route, detector, tag)[0]] += count
    for (detector, action), count in counts.most_common():
        message = (
            f"`{detector}` fired {count} time{'s' * (count != 1)} with no rule, so the default "
            f"applied: {action}. To confirm that, or to change the action:"
        )
        lines = (
            f"[[guardrail.rules]]\nname = {_toml(detector)}\n"
            f"condition.types = {_toml([detector])}\naction = {_toml(action)}"
        )
        yield Advice("no_rule", detector, message, lines)


def _unused(manager: PluginManager, traffic: Traffic, engine: Engine) -> Iterator[Advice]:
    """One piece of advice for them all, as a config can hold only one list."""
    used = {seen.plugin for seen in traffic.sightings} | set(traffic.failures)
    for name, offer in manager.offers("policy_templates").items.items():
        if name == manager.config.policy:
            used.add(offer.source.name)
    # A detector of secrets is there for the rare leak, so its silence says nothing.
    tags = [(each.source, each.detector.tag) for each in engine.patterns]
    tags += [(source, str(getattr(each, "tag", ""))) for each, _, source in engine.coded]
    used.update(source.name for source, tag in tags if is_under(tag, "secret"))
    silent = {"detectors"} if traffic.scans >= _ENOUGH_SCANS else set()
    names = [
        plugin.name
        for plugin in manager.plugins
        if plugin.is_working and not plugin.builtin and plugin.name not in used
        if plugin.hooks and plugin.hooks <= {"policy_templates", *silent}
    ]
    if names:
        message = (
            f"No finding in {traffic.scans} scans, and no template in use, came from "
            f"{quoted(names)}. To switch off what is not needed:"
        )
        yield Advice("unused", ", ".join(names), message, _listed(manager, "disable", *names))
