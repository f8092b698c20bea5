"""The loop: review, rewrite, and review the rewrite."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

from hookwright.contracts.models import Model, Request, generate
from hookwright.contracts.review import CritiqueResult, Generation, TextResult, ValidationResult
from hookwright.host.errors import ConfigError, PluginError
from hookwright.review.round import Review, review

if TYPE_CHECKING:
    from hookwright.manager import PluginManager

_EDITOR = (
    "You are an editor. Rewrite the text so that it has none of the listed problems. "
    "Keep its meaning and its language. Reply with the new text and nothing else."
)


async def improve(
    manager: "PluginManager",
    text: str,
    *,
    max_iterations: int = 3,
    time_limit: float = 300,
    on_round: Callable[[int, str, Review], object] | None = None,
    on_interrupt: Callable[[TextResult], object] | None = None,
) -> TextResult:
    """Rewrite `text` with the manager's model until its review approves it or a limit is met.

    `final_text` is the last draft that every validator judged, and `iteration` is its number.
    `metadata` holds `stop_reason`, `failures`, and `passed`, which speaks of that draft alone.
    A failure of a plugin or the model ends the loop and keeps the history; it is not raised.
    Cancellation and Ctrl-C are raised, after `on_interrupt` has been given the result so far.
    """
    import asyncio

    model = manager.model
    if model is None:
        raise ConfigError("Improving a text needs a model. Add a [model] table to the config.")
    result = TextResult(original_text=text, final_text=text)
    started = time.monotonic()

    async def examine(iteration: int, draft: str) -> Review:
        history = result.model_copy(update={"final_text": draft, "iteration": iteration})
        verdicts = await review(manager, draft, history)
        _record(result, iteration, draft, verdicts)
        if on_round:
            on_round(iteration, draft, verdicts)
        return verdicts

    # The time limit spares this review: without it, no validated text could be returned.
    latest = await examine(0, text)
    if not (latest.validations or latest.critiques or latest.failures):
        raise ConfigError(
            "No validator or critic gave a verdict, so nothing can be improved. "
            "Name some in `load` under [plugins]."
        )

    def conclude(reason: str, *failures: PluginError) -> TextResult:
        result.metadata = {
            "stop_reason": reason,
            "passed": latest.passed and not failures and reason != "interrupted",
            "failures": [str(failure) for failure in (*failures, *latest.failures)],
        }
        result.processing_time, result.updated_at = time.monotonic() - started, datetime.now()
        return result

    try:
        async with asyncio.timeout(time_limit - (time.monotonic() - started)):
            while not (reason := _reason_to_stop(latest, result.iteration >= max_iterations)):
                draft = await _rewrite(model, result, latest)
                latest = await examine(draft.iteration, draft.text)
    except TimeoutError:
        reason = "time_limit"
    except PluginError as error:
        return conclude("model_error", error)
    except (asyncio.CancelledError, KeyboardInterrupt):
        if on_interrupt:
            on_interrupt(conclude("interrupted"))
        raise
    return conclude(reason)


def _reason_to_stop(latest: Review, at_limit: bool) -> str | None:
    if latest.failures:
        return "plugin_failure"
    if latest.approved:
        return "approved"
    return "max_iterations" if at_limit else None


def _record(result: TextResult, iteration: int, draft: str, verdicts: Review) -> None:
    def stamp(verdict: ValidationResult | CritiqueResult) -> dict[str, object]:
        return {"metadata": {**verdict.metadata, "iteration": iteration}}

    result.validations += [each.model_copy(update=stamp(each)) for each in verdicts.validations]
    result.critiques += [each.model_copy(update=stamp(each)) for each in verdicts.critiques]
    if verdicts.validated:
        result.final_text, result.iteration = draft, iteration


async def _rewrite(model: Model, result: TextResult, latest: Review) -> Generation:
    problems = "\n".join(f"- {problem}" for problem in latest.problems)
    prompt = f"Problems:\n{problems}\n\nText:\n{result.final_text}"
    fields = [name for name in ("finish_reason", "usage") if name in model.response_fields]
    started = time.monotonic()
    [response] = await generate(model, [prompt], Request(fields, system=_EDITOR))
    usage = response.metadata.get("usage", {})
    draft = Generation(
        text=(response.text or "").strip(),
        model=model.name,
        iteration=result.iteration + 1,
        prompt=prompt,
        tokens_used=usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0),
        processing_time=time.monotonic() - started,
    )
    result.generations.append(draft)
    # Half a text, or none, could well pass every check.
    if (reason := response.metadata.get("finish_reason", "stop")) != "stop":
        fix = " Raise `max_tokens` in [model]." if reason == "length" else ""
        raise model.error(f"did not finish its rewrite (finish reason `{reason}`).{fix}")
    if not draft.text:
        raise model.error("wrote an empty rewrite.")
    return draft
