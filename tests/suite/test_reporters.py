import json
from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from junitparser import Error, Failure, JUnitXml
from markdown_it import MarkdownIt

from hookwright import CaseResult, EvalResult, Run, TestCase, ToolCall, Totals, Trace, printable

PIECES = ["<script>", "</div>", "]]>", "&amp;", '"', "`", "```", "\n", "\r", "# ", "![a](b)"]
PIECES += ["\x1b[2J", "\0", "\x85", "\u202e", "\u2028", "\ud83d", "\uffff", "{{ 1 }}", "PASSED"]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map(lambda p: "x" + "".join(p))


@pytest.fixture(scope="module")
def report(manager):
    reporters = {reporter.name: reporter for reporter in manager.get_reporters()}
    return lambda name, run: reporters[name].generate(run)


def run_of(text, verdicts=("pass", "fail", "partial", "error"), **fields):
    call = ToolCall(tool_name=text, tool_input={text: text}, error=text)
    case = TestCase(name="x", input_text=text, expected_output=text, tags=[text])
    results = [
        CaseResult(
            test_case=case.model_copy(update={"name": f"{text} {verdict}"}),
            verdict=verdict,
            trace=Trace(output_text=text, model=text, tool_calls=[call], metadata={text: text}),
            evaluations=[EvalResult(evaluator_name=text, verdict=verdict, score=0, reason=text)],
        )
        for verdict in verdicts
    ]
    run = Run(suite_name=text, agent_name=text, results=results, **fields)
    run.totals, run.finished_at = Totals.of(verdicts), run.started_at
    return run


def structure(html):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, attributes))
    parser.feed(html)
    return tags


@settings(max_examples=20)
@given(hostile)
@example("x" + "".join(PIECES))
def test_any_text_stays_text_in_every_report(report, text):
    run, tame = run_of(text, problems=[text]), run_of("x", problems=["x"])
    for name in ("terminal", "json", "junit", "markdown", "html"):
        assert printable(report(name, run)) == report(name, run)

    assert structure(report("html", run)) == structure(report("html", tame))
    render = MarkdownIt("commonmark").render
    assert structure(render(report("markdown", run))) == structure(render(report("markdown", tame)))
    assert Run(**json.loads(report("json", run))).model_dump() == run.model_dump()
    [suite] = JUnitXml.fromstring(report("junit", run).encode())
    assert len(list(suite)) == 5
    lines = report("terminal", run).splitlines()
    starts = [line.split()[0] for line in lines if line[:1].strip()]
    assert starts == ["ERROR", "FAIL", "PARTIAL", "PROBLEM", "INCOMPLETE"]


def test_an_outside_parser_counts_as_we_do(report):
    [suite] = JUnitXml.fromstring(report("junit", run_of("a<b", problems=["disk full"])).encode())
    assert {case.name: [type(each) for each in case.result] for case in suite} == {
        "problem 1": [Error],
        "a<b pass": [],
        "a<b fail": [Failure],
        "a<b partial": [Failure],
        "a<b error": [Error],
    }
    assert (suite.tests, suite.failures, suite.errors) == (5, 2, 2)
    suite.update_statistics()
    assert (suite.tests, suite.failures, suite.errors) == (5, 2, 2)


@pytest.mark.parametrize("name", ["terminal", "markdown", "html"])
def test_regressions_come_first_and_changes_are_counted(report, name):
    run = run_of("case", baseline=run_of("case", ["pass"]))
    passing, _, partial, error = run.results
    passing.previous, partial.previous, error.previous = "fail", "pass", "error"
    text = report(name, run)
    assert "1 regressed, 1 fixed, 1 new" in text
    assert text.index("case partial") < text.index("case error") < text.index("case fail")
    assert name == "terminal" or text.index("case fail") < text.index("case pass")


@pytest.mark.parametrize("name", ["terminal", "markdown", "html"])
def test_a_long_report_says_what_it_leaves_out(report, name):
    assert " more " in report(name, run_of("case", ["fail"] * 1001))
    assert "more characters" in report(name, run_of("y" * 30_000, ["fail"]))
