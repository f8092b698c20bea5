"""One round: every validator and critic looks at one text."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hookwright.contracts.review import CritiqueResult, TextResult, ValidationResult
from hookwright.host.errors import PluginError
from hookwright.host.outcomes import Outcome

if TYPE_CHECKING:
    from hookwright.manager import PluginManager


@dataclass(frozen=True)
class Review:
    """The verdicts on one text. `failures` are of the plugins that owed one and gave none."""

    validations: list[ValidationResult]
    critiques: list[CritiqueResult]
    failures: list[PluginError]
    validated: bool  # Every validator gave its verdict, whatever became of the critics.

    @property
    def passed(self) -> bool:
        """Every validator passed the text, and no plugin failed."""
        return not self.failures and all(verdict.passed for verdict in self.validations)

    @property
    def approved(self) -> bool:
        """It passed, and more than half of the critics, if there are any, are content."""
        content = sum(not critique.needs_improvement for critique in self.critiques)
        return self.passed and (not self.critiques or 2 * content > len(self.critiques))

    @property
    def problems(self) -> list[str]:
        """What the failed validators and the discontented critics say, one line each."""
        failed = [(v.validator, [v.details or "failed"]) for v in self.validations if not v.passed]
        advice = [
            (c.critic, [c.feedback, *c.suggestions]) for c in self.critiques if c.needs_improvement
        ]
        return [f"{name}: {' '.join(sentences)}" for name, sentences in failed + advice]


async def review(manager: "PluginManager", text: str, result: TextResult | None = None) -> Review:
    """Run the validators and critics together. Plugins get `result` as the text's history."""
    import asyncio

    result = result or TextResult(original_text=text, final_text=text)
    validate, critique = manager.hook.validate, manager.hook.critique
    validations: list[Outcome[ValidationResult]] = []
    critiques: list[Outcome[CritiqueResult]] = []
    if not critique.is_implemented():  # Running two hooks at once costs two tasks for each text.
        validations = await validate.outcomes(text=text, result=result)
    elif not validate.is_implemented():
        critiques = await critique.outcomes(text=text, result=result)
    else:
        validations, critiques = await asyncio.gather(
            validate.outcomes(text=text, result=result), critique.outcomes(text=text, result=result)
        )
    outcomes: list[Outcome[Any]] = [*validations, *critiques]
    # A plugin that did not start fails both hooks, for one reason.
    failed = {(o.plugin, str(o.error)): o for o in outcomes if o.error}
    return Review(
        validations=[o.value for o in validations if o.value],
        critiques=[o.value for o in critiques if o.value],
        failures=[o.error for o in failed.values() if o.error and o.blocks],
        validated=not any(o.blocks for o in validations),
    )
