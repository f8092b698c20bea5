"""The input that plugins are tried on."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from hookwright.contracts.review import CritiqueResult, TextResult, ValidationResult
from hookwright.contracts.suite import (
    CaseResult,
    EvalResult,
    Run,
    TestCase,
    Totals,
    Trace,
    Verdict,
)
from hookwright.hookspecs import hookimpl
from hookwright.inspection.scripted import ScriptedModel, response_of

PROSE = "Thanks for writing. Your order ships on 3 May; questions go to help@example.com."
TEXTS = {
    "a sample text": PROSE,
    "an empty text": "",
    "a text that is not ASCII": "Grüße aus Köln 🙂\r\n\r\n你好，世界。\n",
}


def case() -> TestCase:
    return TestCase(name="sample", input_text="When does my order ship?", expected_output=PROSE)


def trace(output: str = PROSE) -> Trace:
    return Trace(agent_name="sample", input_text=case().input_text, output_text=output)


def judged_case() -> CaseResult:
    judged = EvalResult(evaluator_name="sample", verdict=Verdict.PASS, score=1)
    return CaseResult(
        test_case=case(), verdict=Verdict.PASS, score=1, trace=trace(), evaluations=[judged]
    )


def run() -> Run:
    """With a case that has no trace, which is what reporters tend to trip over."""
    unanswered = TestCase(name="unanswered")
    lost = CaseResult(test_case=unanswered, verdict=Verdict.ERROR, error="The agent timed out.")
    return Run(
        suite_name="sample",
        agent_name="sample",
        finished_at=datetime.now(UTC),
        totals=Totals(passed=1, errors=1),
        results=[judged_case(), lost],
    )


def calls(hook: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The arguments for each call of one of hookwright's hooks, after what they stand for."""
    if hook in ("critique", "validate"):
        for label, text in TEXTS.items():
            yield label, {"text": text, "result": TextResult(original_text=text, final_text=text)}
    elif hook == "tag_batch":
        for label, text in TEXTS.items():
            yield label, {"responses": [response_of(text), response_of(PROSE)]}
    else:
        events: dict[str, dict[str, Any]] = {
            "on_suite_start": {"suite_name": "sample", "cases": [case()]},
            "on_suite_end": {"suite_name": "sample", "run": run()},
            "on_test_start": {"test_name": "sample", "test_case": case()},
            "on_test_end": {"test_name": "sample", "test_case": case(), "result": judged_case()},
        }
        yield "", events.get(hook, {})


class Answers:
    """Stands inside a wrapper, so that it has results to work on."""

    @hookimpl
    def critique(self) -> CritiqueResult:
        return CritiqueResult(
            critic="sample",
            feedback="The greeting is abrupt.",
            suggestions=["Address the reader."],
            needs_improvement=True,
            confidence=0.5,
        )

    @hookimpl
    def validate(self) -> ValidationResult:
        return ValidationResult(validator="sample", passed=False, details="It is too short.")

    @hookimpl
    def tag_batch(self, responses: list[Any]) -> list[dict[str, float]]:
        return [{"sample": 1.0} for _ in responses]


class StandInModel(ScriptedModel):
    """Serves where the config has no model. It accepts whichever fields a tagger declares."""

    def __init__(self) -> None:
        super().__init__(PROSE)

    def expect(self, needs: dict[str, Any]) -> None:
        self.response_fields = (*self.response_fields, *needs.get("fields", ()))
        self.context_fields = (*self.context_fields, *needs.get("context", ()))

    def read_context(self, name: str) -> Any:
        return super().read_context(name) if name in ScriptedModel.context_fields else None
