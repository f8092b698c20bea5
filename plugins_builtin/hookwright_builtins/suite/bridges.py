"""Evaluators that hand the answer to the validators, or to the guardrail."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Self

from hookwright import (
    ConfigError,
    Context,
    EvalResult,
    EvaluatorProtocol,
    PluginError,
    PluginManager,
    TestCase,
    TextResult,
    Trace,
    hookimpl,
    suggest,
)
from hookwright_builtins.suite.evaluators import judgement

if TYPE_CHECKING:
    from hookwright import Guardrail


class Bridges:
    """Lets any validator, and the guardrail, serve as an evaluator."""

    def init(self, context: Context) -> None:
        assert context.manager
        self.manager = context.manager

    @hookimpl
    def evaluators(self) -> list[EvaluatorProtocol]:
        return [_Validator(self.manager), _Guardrail(self.manager)]


@dataclass
class _Validator:
    manager: PluginManager
    plugin: str = ""  # With none named, all of them.
    name: str = "validator"
    reads_expected_output = False

    def using(self, plugin: str, folder: Path) -> Self:
        return replace(self, plugin=plugin, name=f"validator:{plugin}") if plugin else self

    async def evaluate(self, test_case: TestCase, trace: Trace) -> EvalResult:
        hook = self.manager.hook.validate
        history = TextResult(original_text=test_case.input_text, final_text=trace.output_text)
        chosen = hook.only(self.plugin) if self.plugin else hook
        outcomes = await chosen.outcomes(text=trace.output_text, result=history)
        verdicts = [outcome.value for outcome in outcomes if outcome.value]
        if errors := [o.error for o in outcomes if o.blocks or (o.error and not verdicts)]:
            raise PluginError("\n".join(map(str, errors)))
        if not verdicts:
            missing = f"No validator `{self.plugin}`" if self.plugin else "No validator"
            advice = suggest(self.plugin, hook.call_order())
            raise ConfigError(f"{missing} is loaded; the config loads them. {advice}")
        objections = [f"{v.validator}: {v.details or 'failed'}" for v in verdicts if not v.passed]
        result = judgement(self.name, "\n".join(objections))
        result.score = fmean(v.passed if v.score is None else v.score for v in verdicts)
        return result


@dataclass
class _Guardrail:
    manager: PluginManager
    name: str = "guardrail"
    reads_expected_output = False

    @cached_property
    def _guardrail(self) -> "Guardrail":
        from hookwright import Guardrail

        return Guardrail(self.manager)

    async def evaluate(self, test_case: TestCase, trace: Trace) -> EvalResult:
        scan = self._guardrail.guard(trace.output_text)
        if scan.failures:
            raise PluginError(scan.reason)
        problem = f"The answer would not get through as it is: {scan.reason}."
        return judgement(self.name, problem if scan.modified else "")
