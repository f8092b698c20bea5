"""The named things that plugins hand over from hookwright's hooks without arguments."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from hookwright.contracts.detection import PatternDetector, as_detector
from hookwright.guardrail.reports import name_of
from hookwright.host.errors import PluginError
from hookwright.host.offers import Offers
from hookwright.host.outcomes import Outcome
from hookwright.host.plugin import Plugin
from hookwright.host.schema import Data

# What each hook offers, in the words of `plugins new --kind`.
KIND_OF_HOOK = {
    "detectors": "detector",
    "adapters": "tool-adapter",
    "policy_templates": "policy-template",
    "models": "model",
    "evaluators": "evaluator",
    "agent_adapters": "agent-adapter",
    "reporters": "reporter",
    "storage_backends": "storage",
}


class Offering(Data):
    kind: str
    name: str
    tag: str | None = None
    engine: Literal["re2", "re", "code"] | None = None  # What a detector runs on.


def offerings(hook: str, outcome: Outcome[Any]) -> Iterator[tuple[Offering, Any]]:
    """Each thing in one plugin's answer, after its description."""
    kind = KIND_OF_HOOK[hook]
    if isinstance(outcome.value, Mapping):
        for name, item in outcome.value.items():
            yield Offering(kind=kind, name=name), item
    elif hook == "detectors":
        for detector in map(as_detector, outcome.value or ()):
            engine = detector.engine if type(detector) is PatternDetector else "code"
            tag = str(getattr(detector, "tag", "") or "") or None
            yield Offering(kind=kind, name=name_of(detector), tag=tag, engine=engine), detector
    else:
        for item in outcome.value or ():
            name = str(getattr(item, "name", None) or outcome.plugin)
            yield Offering(kind=kind, name=name), item


def clashes(hook: str, outcomes: list[Outcome[Any]]) -> Iterator[tuple[Plugin, PluginError]]:
    """Names that several plugins offer. Detectors add up, so they never clash."""
    answers = [each for each in outcomes if not each.error and hook != "detectors"]
    for failure in Offers.gather(hook, answers).failures:
        yield next(each.source for each in answers if each.plugin == failure.plugin), failure
