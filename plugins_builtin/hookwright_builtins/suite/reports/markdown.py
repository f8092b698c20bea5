"""Markdown, for a pull request or a CI job's summary. Users' text stands only in code."""

import re

from hookwright import CaseResult, Run, Verdict
from hookwright_builtins.suite.reports import summary

_MOST_CASES = 50


def render(run: Run) -> str:
    took = summary.duration(summary.seconds(run))
    blocks = [
        f"# {summary.status(run)}: {_code(run.suite_name)}",
        f"**{summary.counts(run)}.** Agent {_code(run.agent_name)}, run {run.run_id}, {took}.",
        summary.changes(run),
    ]
    if run.problems:
        blocks += ["## Problems", *map(_fenced, run.problems)]
    failures = summary.failures(run)
    for result in failures[:_MOST_CASES]:
        blocks += _case(run, result)
    blocks.append(_more(failures, "did not pass"))
    if passes := [result for result in run.results if result.verdict == Verdict.PASS]:
        passes.sort(key=lambda result: not summary.change(run, result))
        items = "\n".join(f"- {_title(run, result)}" for result in passes[:_MOST_CASES])
        blocks += ["## Passed", items, _more(passes, "passed")]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _case(run: Run, result: CaseResult) -> list[str]:
    blocks = [
        f"## {result.verdict.capitalize()}: {_title(run, result)}",
        _fenced("\n".join(summary.reasons(result))),
    ]
    return blocks + [f"{label.title()}:\n{_fenced(text)}" for label, text in summary.texts(result)]


def _title(run: Run, result: CaseResult) -> str:
    change = summary.change(run, result)
    return _code(result.name) + (f" ({change})" if change else "")


def _more(results: list[CaseResult], outcome: str) -> str:
    return f"{len(results) - _MOST_CASES:,} more {outcome}." if results[_MOST_CASES:] else ""


def _ticks(text: str, least: int) -> str:
    """More backticks than the text holds in a row, so that it cannot end its own code."""
    return "`" * max([least, *(len(row) + 1 for row in re.findall("`+", text))])


def _code(text: str) -> str:
    text = summary.one_line(text) or " "
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _fenced(text: str) -> str:
    text = summary.shown(text, 2000)
    ticks = _ticks(text, 3)
    return f"{ticks}text\n{text}\n{ticks}"
