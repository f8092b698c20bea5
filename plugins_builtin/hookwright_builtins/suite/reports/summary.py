"""What every report says about a run, whatever its format."""

from collections import Counter
from collections.abc import Iterator

from hookwright import CaseResult, Run, Verdict, printable

_RANK = {verdict: rank for rank, verdict in enumerate(Verdict)}
_CHANGES = ("regressed", "fixed", "new")


def status(run: Run) -> str:
    if not run.complete:
        return "Incomplete"
    return "Passed" if run.passed else "Failed"


def counts(run: Run) -> str:
    """Such as "3 of 5 passed, 1 failed, 1 error"."""
    totals = run.totals
    errors = "error" if totals.errors == 1 else "errors"
    others = {"failed": totals.failed, "partial": totals.partial, errors: totals.errors}
    parts = [f"{count:,} {word}" for word, count in others.items() if count]
    return ", ".join([f"{totals.passed:,} of {totals.total:,} passed", *parts])


def seconds(run: Run) -> float:
    return ((run.finished_at or run.started_at) - run.started_at).total_seconds()


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "<1 ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def change(run: Run, result: CaseResult) -> str:
    """How a case differs from the baseline: "regressed", "fixed", "new" or ""."""
    if run.baseline is None:
        return ""
    if result.previous is None:
        return "new"
    passed, passes = result.previous == Verdict.PASS, result.verdict == Verdict.PASS
    return "" if passed == passes else "fixed" if passes else "regressed"


def changes(run: Run) -> str:
    """A sentence that compares the run with its baseline, or "" if it has none."""
    if run.baseline is None:
        return ""
    count = Counter(change(run, result) for result in run.results)
    listed = ", ".join(f"{count[word]:,} {word}" for word in _CHANGES if count[word])
    return f"Since run {run.baseline.run_id} ({counts(run.baseline)}): {listed or 'no change'}."


def failures(run: Run) -> list[CaseResult]:
    """The cases that did not pass: regressions first, then the worst."""
    return sorted(
        (result for result in run.results if result.verdict != Verdict.PASS),
        key=lambda result: (result.previous != Verdict.PASS, _RANK[result.verdict]),
    )


def reasons(result: CaseResult) -> list[str]:
    """Why a case did not pass."""
    objections = [each for each in result.evaluations if each.verdict != Verdict.PASS]
    lines = [f"{each.evaluator_name}: {each.reason or each.verdict}" for each in objections]
    return [result.error, *lines] if result.error else lines


def texts(result: CaseResult) -> Iterator[tuple[str, str]]:
    """The labelled texts that a reader needs to follow a verdict."""
    yield "input", result.test_case.input_text
    if result.test_case.expected_output is not None:
        yield "expected", result.test_case.expected_output
    if result.trace:
        yield "output", result.trace.output_text


def shown(text: str, most: int = 20_000) -> str:
    """A text that is safe and short enough to show."""
    rest = f"… ({len(text) - most:,} more characters)" if len(text) > most else ""
    return printable(text[:most].replace("\r\n", "\n")) + rest


def one_line(text: str) -> str:
    return " ".join(shown(text, 200).split())
