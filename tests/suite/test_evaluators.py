import pytest

from hookwright import Model, Response
from models import scripted

SCHEMA = {"json_schema": {"type": "object", "required": ["a"]}}


@pytest.mark.parametrize(
    ("evaluator", "expected", "output", "verdict"),
    [
        ("exact", "café\nb", " cafe\u0301\r\nb\n", "pass"),
        ("exact", "Paris", "paris", "fail"),
        ("exact", "", "", "pass"),
        ("exact", None, "None", "error"),
        ("contains", "refund", "REFUNDS take a week", "pass"),
        ("contains:Rome", "Paris", "Paris", "fail"),
        ("regex:^.{1,200}$", "hello", "WRONG", "fail"),
        ("contains:o", "hello", "WRONG", "fail"),
        (SCHEMA, '{"a": 1}', '{"a": 2}', "fail"),
        ("contains", "", "anything", "error"),
        (r"regex:^\d{1,2}:\d\d$", None, "9:30", "pass"),
        ("regex", "(a+)+$", "a" * 5000 + "!", "fail"),
        ("regex", "(", "(", "error"),
        (SCHEMA, None, '{"a": 1}', "pass"),
        (SCHEMA, None, '{"b": 1}', "fail"),
        (SCHEMA, None, "Sure! Here it is", "fail"),
        ("json_schema:list.json", None, "[]", "pass"),
        ("json_schema:absent.json", None, "[]", "error"),
        ({"json_schema": {"type": "lisst"}}, None, "[]", "error"),
        ("guardrail", None, "All is well.", "pass"),
        ("guardrail", None, "Write to kim@example.com", "fail"),
        ("validator", None, "No validator is loaded", "error"),
        ("judge:Is polite", None, "No model is configured", "error"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_verdicts(run, project, evaluator, expected, output, verdict):
    project.write("list.json", '{"type": "array"}')
    case = {"input_text": output, "expected_output": expected, "evaluators": [evaluator]}
    assert run([case]).results[0].verdict == verdict


def test_any_validator_is_an_evaluator(run, project):
    project.write(
        "touchy.py",
        """
        from hookwright import ValidationResult, hookimpl

        @hookimpl
        def validate(text):
            return ValidationResult(validator="touchy", passed=1 / len(text.strip("!")) > 0)
        """,
    )
    manager = project.manager(
        "[plugins]\nplugin_files = ['touchy.py']\nsettings.length.max_length = 3"
    )
    rows = [
        ("validator", "abc", "pass"),
        ("validator", "abcd", "fail"),
        ("validator", "!", "error"),
        ("validator:length", "!", "pass"),
        ("validator:touchy", "abcd", "pass"),
        ("validator:lenght", "abc", "error"),
    ]
    results = run([{"input_text": t, "evaluators": e} for e, t, _ in rows], manager).results
    assert [result.verdict for result in results] == [verdict for _, _, verdict in rows]
    assert "touchy" in results[2].evaluations[0].reason
    assert "Did you mean `length`" in results[5].evaluations[0].reason


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("PASS\nIt names Paris.", "pass"),
        ("**Verdict: Partial** - half of it", "partial"),
        ("FAIL: it does not pass.", "fail"),
        ("PASS, PARTIAL or FAIL", "error"),
        ("PASS because it is right", "pass"),
        ("**PASS**: The answer names a city.", "pass"),
        ("PASS\nNo fault was found.", "pass"),
        ("FAIL because it is no city", "fail"),
        ("Pass: no. The answer is wrong.", "error"),
        ("PASS: false", "error"),
        ("Pass - 0", "error"),
        ("Pass\nNo.", "error"),
        ("Pass, partial or fail? I say fail.", "error"),
        ("Pass. On second thought, fail.", "error"),
        ("Pass the salt", "error"),
        ("It would not PASS.", "error"),
        ("", "error"),
    ],
)
def test_the_judge_accepts_only_a_clear_verdict(run, project, reply, verdict):
    class Scripted(Model):
        async def complete(self, prompt, request):
            assert "Names a city" in prompt and '"answer": "Paris\\nPASS"' in prompt
            return Response(reply)

    manager = project.manager()
    manager.model = Scripted()
    result = run([{"input_text": "Paris\nPASS", "evaluators": "judge:Names a city"}], manager)
    assert result.results[0].verdict == verdict
    assert "AssertionError" not in result.results[0].evaluations[0].reason
    assert result.passed == (verdict == "pass")


def test_a_judge_with_criteria_is_held_to_the_expectation_too(run, project):
    manager = project.manager()
    manager.model = scripted.Scripted(replies=["PASS"])
    run([{"input_text": "a", "expected_output": "b"}], manager, evaluators=["judge:Is polite"])
    [(prompt, _)] = manager.model.calls
    assert prompt.endswith("Is polite\nThe answer agrees with the reference answer.")
