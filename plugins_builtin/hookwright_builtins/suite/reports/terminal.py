"""A short report in plain text, with the verdict last, where the eye lands."""

from hookwright import CaseResult, Run, printable
from hookwright_builtins.suite.reports import summary

_MOST_CASES = 20


def render(run: Run) -> str:
    failures = summary.failures(run)
    blocks = [_case(run, result) for result in failures[:_MOST_CASES]]
    if rest := failures[_MOST_CASES:]:
        blocks.append(f"{len(rest):,} more did not pass. The json and junit reports list them all.")
    blocks += [_hanging("PROBLEM ", problem, 2000) for problem in run.problems]
    verdict = (
        f"{summary.status(run).upper()} {summary.one_line(run.suite_name)}: {summary.counts(run)}"
        f" (run {run.run_id}, {summary.duration(summary.seconds(run))})"
    )
    blocks.append(printable(f"{summary.changes(run)}\n{verdict}".strip()))
    return "\n\n".join(blocks) + "\n"


def _case(run: Run, result: CaseResult) -> str:
    change = summary.change(run, result)
    title = f"{result.verdict.upper()} {summary.one_line(result.name)}"
    return "\n".join(
        [
            f"{title} ({change})" if change else title,
            *(_hanging("  ", reason, 2000) for reason in summary.reasons(result)),
            *(_hanging(f"  {label:<8} | ", text, 500) for label, text in summary.texts(result)),
        ]
    )


def _hanging(label: str, text: str, most: int) -> str:
    """Indent every line, so that no text can pass for a line of the report."""
    margin = "".join(character if character == "|" else " " for character in label)
    return label + f"\n{margin}".join(summary.shown(text, most).splitlines())
