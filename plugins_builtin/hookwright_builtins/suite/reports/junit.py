"""JUnit XML, for CI servers. A partial result counts as a failure."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hookwright import CaseResult, Run, Verdict
from hookwright_builtins.suite.reports import summary

_NOT_XML = {0xFFFE: r"\ufffe", 0xFFFF: r"\uffff"}


def render(run: Run) -> str:
    totals = run.totals
    # A CI server looks at test cases only, so each problem of the run becomes one.
    problems = run.problems + ["The run did not finish."] * (run.finished_at is None)
    counts = {
        "name": _text(run.suite_name),
        "tests": str(totals.total + len(problems)),
        "failures": str(totals.failed + totals.partial),
        "errors": str(totals.errors + len(problems)),
        "skipped": "0",
        "time": f"{summary.seconds(run):.3f}",
    }
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, timestamp=f"{run.started_at:%Y-%m-%dT%H:%M:%S}")
    for number, problem in enumerate(problems, 1):
        case = SubElement(suite, "testcase", name=f"problem {number}", classname="hookwright")
        SubElement(case, "error", message=_text(problem))
    for result in run.results:
        _add_case(suite, result)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_case(suite: Element, result: CaseResult) -> None:
    case = SubElement(suite, "testcase", name=_text(result.name), classname=suite.attrib["name"])
    case.set("time", f"{result.seconds:.3f}")
    if result.verdict != Verdict.PASS:
        kind = "error" if result.verdict == Verdict.ERROR else "failure"
        message = _text("\n".join(summary.reasons(result)))
        details = [f"{label}: {_text(text)}" for label, text in summary.texts(result)]
        outcome = SubElement(case, kind, message=message, type=result.verdict.value)
        outcome.text = "\n".join([message, *details])
    if result.trace:
        SubElement(case, "system-out").text = _text(result.trace.output_text)


def _text(text: str) -> str:
    return summary.shown(text).translate(_NOT_XML)
