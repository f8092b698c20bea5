"""Chooses the policy, and finds the rule that applies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hookwright.contracts.policy import Boundary, Rule, as_policy
from hookwright.guardrail.engine import Engine
from hookwright.host.errors import ConfigError, suggest, warn

if TYPE_CHECKING:
    from hookwright.manager import PluginManager


class Route(NamedTuple):
    """Where a text is crossing."""

    boundary: Boundary
    tool: str | None = None
    agent: str | None = None


def chosen_rules(manager: PluginManager) -> list[Rule]:
    """The config's own rules, then its policy's."""
    policy = manager.config.policy
    if isinstance(policy, str):
        offers = manager.offers("policy_templates")
        if offers.failures:  # The plugin that failed may have meant to replace this template.
            raise offers.failures[0]
        try:
            policy = as_policy(offers.pick(policy).value)
        except ConfigError as error:
            raise ConfigError(f"policy: {error}") from None
    return sorted(manager.config.guardrail.rules, key=lambda rule: rule.priority) + policy.rules()


def is_under(tag: str, ancestor: str) -> bool:
    return f"{tag}.".startswith(f"{ancestor}.")


def first_rule(
    rules: Sequence[Rule], route: Route, detector: str = "", tag: str = ""
) -> Rule | None:
    """The rule for a finding or, given no detector, for the crossing itself."""
    for rule in rules:
        when = rule.condition
        # To approve a call is not to approve whatever secrets it happens to carry.
        if detector and rule.action == "require_approval" and not (when.types or when.data_tags):
            continue
        if (
            route.boundary in rule.boundary
            and (not when.tools or route.tool in when.tools)
            and (not when.agents or route.agent in when.agents)
            and (not when.types or detector in when.types)
            and (not when.data_tags or any(is_under(tag, each) for each in when.data_tags))
        ):
            return rule
    return None


def check_rules(rules: Sequence[Rule], engine: Engine) -> None:
    """Refuse rules that wait for something no detector reports: they would protect nothing."""
    if problems := [problem for rule in rules for problem in _problems(rule, engine)]:
        raise ConfigError("\n".join(problems))


def _problems(rule: Rule, engine: Engine) -> Iterator[str]:
    subject = f"policy: rule `{rule.name}`" if rule.name else "policy: a rule"
    for name in rule.condition.types:
        if name not in engine.tags:
            yield (
                f"{subject} names the type `{name}`, which no detector supplies. "
                + suggest(name, engine.tags)
            )
    wanted = rule.condition.data_tags
    if not wanted or rule.action == "allow":
        return
    paths = [tag.split(".") for tags in engine.tags.values() for tag in tags]
    known = {".".join(path[: depth + 1]) for path in paths for depth in range(len(path))}
    for tag in wanted:
        if tag not in known:
            problem = f"{subject} names the tag `{tag}`, which no detector declares. "
            problem += suggest(tag, {each for each in known if not each.startswith("secret.")})
            # Detectors written as code may tag each finding as they go.
            if engine.coded or known.intersection(wanted):
                warn(problem)
            else:
                yield problem
