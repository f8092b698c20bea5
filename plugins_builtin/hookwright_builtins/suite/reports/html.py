"""One HTML file, with no script and nothing to fetch."""

import json
import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hookwright import CaseResult, Run, Verdict
from hookwright_builtins.suite.reports import summary

_MOST_CASES = 1000  # of those that passed, and of the others: a browser slows past that
_MOST_WORDS = 400  # Comparing is quadratic.

Pieces = list[tuple[str, bool]]


def render(run: Run) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shown": summary.shown,
        "one_line": summary.one_line,
        "duration": summary.duration,
        "number": "{:,}".format,
        "json": lambda data: summary.shown(json.dumps(data, ensure_ascii=False, default=str)),
    }
    passes = [result for result in run.results if result.verdict == Verdict.PASS]
    return environment.get_template("report.html").render(
        run=run,
        summary=summary,
        most=_MOST_CASES,
        failures=summary.failures(run),
        passes=sorted(passes, key=lambda result: not summary.change(run, result)),
        tags=_tags(run),
        tokens=sum(r.trace.input_tokens + r.trace.output_tokens for r in run.results if r.trace),
        panes=_panes,
    )


def _tags(run: Run) -> list[tuple[str, int, int]]:
    """Each tag with its passes and cases, weakest first."""
    passed: defaultdict[str, Counter[bool]] = defaultdict(Counter)
    for result in run.results:
        for tag in set(result.test_case.tags):
            passed[tag][result.verdict == Verdict.PASS] += 1
    rows = [(tag, count[True], count.total()) for tag, count in passed.items()]
    return sorted(rows, key=lambda row: (row[1] / row[2], row[0]))


def _panes(result: CaseResult) -> dict[str, Pieces]:
    """A case's texts in pieces, marked where an answer that had to be exact was not."""
    texts = {label: summary.shown(text) for label, text in summary.texts(result)}
    panes = {label: [(text, False)] for label, text in texts.items()}
    inexact = any(e.evaluator_name == "exact" and e.verdict == "fail" for e in result.evaluations)
    if inexact and {"expected", "output"} <= texts.keys():
        old, new = (re.findall(r"\w+|\W", texts[label]) for label in ("expected", "output"))
        if max(len(old), len(new)) <= _MOST_WORDS:
            steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            panes["expected"] = [("".join(old[a:b]), step != "equal") for step, a, b, _, _ in steps]
            panes["output"] = [("".join(new[a:b]), step != "equal") for step, _, _, a, b in steps]
    return panes
