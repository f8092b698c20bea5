"""One round: every validator and critic looks at one text."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hookwright.contracts.review import CritiqueResult, TextResult, ValidationResult
from hookwright.host.errors import PluginError

if TYPE_CHECKING:
    from hookwright.manager import PluginManager


@dataclass(frozen=True)
class Review:
    """The verdicts on one text. `failures` are of the plugins that owed one and gave none."""

    validations: list[ValidationResult]
    critiques: list[CritiqueResult]
    failures: list[PluginError]

    @property
    def passed(self) -> bool:
        """Every validator passed the text, and no plugin failed."""
        return not self.failures and all(verdict.passed for verdict in self.validations)

    @property
    def approved(self) -> bool:
        """It passed, and more than half of the critics, if there are any, are content."""
        content = sum(not critique.needs_improvement for critique in self.critiques)
        return self.passed and (not self.critiques or 2 * content > len(self.critiques))


async def review(manager: "PluginManager", text: str, result: TextResult | None = None) -> Review:
    """Run the validators and critics together. Plugins get `result` as the text's history."""
    import asyncio

    result = result or TextResult(original_text=text, final_text=text)
    validations, critiques = await asyncio.gather(
        manager.hook.validate.outcomes(text=text, result=result),
        manager.hook.critique.outcomes(text=text, result=result),
    )
    # A plugin that did not start fails both hooks, for one reason.
    failed = {(o.plugin, str(o.error)): o for o in [*validations, *critiques] if o.error}
    return Review(
        validations=[o.value for o in validations if o.value],
        critiques=[o.value for o in critiques if o.value],
        failures=[o.error for o in failed.values() if o.error and o.blocks],
    )
