"""What plugins offer by name, such as templates or evaluators, merged into one catalogue."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hookwright.host.errors import ConfigError, PluginError, suggest
from hookwright.host.outcomes import Outcome
from hookwright.host.plugin import Plugin
from hookwright.host.problems import Problem


class Offer(NamedTuple):
    value: Any
    source: Plugin


@dataclass
class Offers:
    """An outside plugin's offer replaces a built-in one. Two outside ones cancel each other."""

    hook: str
    items: dict[str, Offer] = field(default_factory=dict)
    failures: list[PluginError] = field(default_factory=list)

    @classmethod
    def gather(cls, hook: str, outcomes: Iterable[Outcome[Any]]) -> Offers:
        offers = cls(hook)
        claims: dict[str, list[Offer]] = {}
        for outcome in outcomes:
            if outcome.blocks and outcome.error:
                offers.failures.append(outcome.error)
            for name, value in _by_name(outcome):
                claims.setdefault(name, []).append(Offer(value, outcome.source))
        for name, all_rivals in claims.items():
            rivals = [offer for offer in all_rivals if not offer.source.builtin] or all_rivals[:1]
            if len(rivals) == 1:
                offers.items[name] = rivals[0]
                continue
            who = " and ".join(f"{each.source.name} ({each.source.origin})" for each in rivals)
            problem = Problem(
                f"`{name}` in `{hook}` is offered by {who}.", "Rename or disable one."
            )
            offers.failures.append(rivals[0].source.report([problem]))
        return offers

    def all(self) -> list[Any]:
        """Everything on offer. Raises if a plugin failed, since the list would be short."""
        if self.failures:
            raise PluginError("\n".join(map(str, self.failures)))
        return [offer.value for offer in self.items.values()]

    def pick(self, name: str) -> Offer:
        if name in self.items:
            return self.items[name]
        missing = f"No plugin offers `{name}` in `{self.hook}`."
        if self.failures:
            raise PluginError("\n".join([f"{missing} These failed:", *map(str, self.failures)]))
        raise ConfigError(f"{missing} {suggest(name, self.items)}")


def _by_name(outcome: Outcome[Any]) -> Iterable[tuple[str, Any]]:
    """An item without a name of its own goes by its plugin's."""
    if isinstance(outcome.value, Mapping):
        return outcome.value.items()
    return [
        (getattr(item, "name", None) or outcome.plugin + (f".{index}" if index else ""), item)
        for index, item in enumerate(outcome.value or ())
    ]
