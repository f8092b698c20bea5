"""One case: ask the agent, then each evaluator."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from time import perf_counter

from hookwright.contracts.suite import CaseResult, EvalResult, TestCase, Trace, Verdict
from hookwright.host.errors import PluginError
from hookwright.suite.parts import Catalogue, Choice, Part

_WORST_FIRST = list(Verdict)


class Examiner:
    def __init__(
        self,
        agent: Part,
        evaluators: Catalogue,
        shared: Sequence[Choice],
        folder: Path,
        timeout: float,
    ) -> None:
        self._agent, self._folder, self._timeout = agent, folder, timeout
        self._pick = lru_cache(maxsize=1024)(evaluators.pick)
        self._reads_expected = lru_cache(maxsize=1024)(_reads_expected)
        self._shared = [self._pick(choice) for choice in dict.fromkeys(shared)]

    async def examine(self, case: TestCase) -> CaseResult:
        started = perf_counter()
        timeout = case.timeout_seconds or self._timeout
        try:
            evaluators = self._evaluators(case)  # First, so that no answer is paid for in vain.
            trace = await self._agent.ask("invoke", Trace, timeout, case.input_text)
        except PluginError as error:
            seconds = perf_counter() - started
            return CaseResult(
                test_case=case, verdict=Verdict.ERROR, error=str(error), seconds=seconds
            )
        filled_in = {
            "agent_name": trace.agent_name or self._agent.name,
            "input_text": trace.input_text or case.input_text,
            "latency_ms": trace.latency_ms or 1000 * (perf_counter() - started),
        }
        trace = trace.model_copy(update=filled_in)
        evaluations = [await _evaluate(each, timeout, case, trace) for each in evaluators]
        return CaseResult(
            test_case=case,
            verdict=min((Verdict(each.verdict) for each in evaluations), key=_WORST_FIRST.index),
            score=fmean([each.score for each in evaluations]),
            trace=trace,
            evaluations=evaluations,
            seconds=perf_counter() - started,
        )

    def _evaluators(self, case: TestCase) -> list[Part]:
        own = [self._pick(Choice.parse(each, self._folder)) for each in case.evaluators]
        parts = list(dict.fromkeys(own + self._shared))
        # An expectation must not go unchecked for want of an evaluator that reads it.
        if case.expected_output is not None and not any(map(self._reads_expected, parts)):
            parts.insert(0, self._pick(Choice("exact", "", self._folder)))
        if not parts:
            raise PluginError(
                "Nothing evaluates this case. Give it an `expected_output` or `evaluators`."
            )
        return parts


def _reads_expected(evaluator: Part) -> bool:
    return bool(getattr(evaluator.value, "reads_expected_output", True))


async def _evaluate(evaluator: Part, timeout: float, case: TestCase, trace: Trace) -> EvalResult:
    try:
        return await evaluator.ask("evaluate", EvalResult, timeout, case, trace)
    except PluginError as error:
        return EvalResult(
            evaluator_name=evaluator.name, verdict=Verdict.ERROR, score=0, reason=str(error)
        )
