import json
from dataclasses import dataclass

import pytest

from hookwright import EvalResult, ModelCall, PluginError, ToolCall, Trace, hookimpl

EMAIL = "kim@example.com"
REPORTS = [f"{name}:out/{name}" for name in ("terminal", "json", "junit", "markdown", "html")]


@dataclass
class Customer:
    address: str


class Opaque:
    def __str__(self):
        return EMAIL


class Witness:
    """An evaluator that repeats what it saw, and a listener that remembers what it heard."""

    name = "witness"

    def __init__(self):
        self.saw, self.heard = [], []

    @hookimpl
    def evaluators(self):
        return [self]

    async def evaluate(self, test_case, trace):
        text = trace.output_text
        self.saw.append(text)
        return EvalResult(
            evaluator_name=text, verdict="fail", score=0, reason=text, metadata={"a": text}
        )

    @hookimpl
    def on_suite_start(self, cases):
        self.heard.append(cases)

    @hookimpl
    def on_test_start(self, test_name, test_case):
        self.heard.append((test_name, test_case))

    @hookimpl
    def on_test_end(self, test_case, result):
        self.heard.append((test_case, result))

    @hookimpl
    def on_suite_end(self, suite_name, run):
        self.heard.append((suite_name, run))


def leaky(text):
    if "raise" in text:
        raise ValueError(text)
    call = ToolCall(tool_name=text, tool_input={text: [text.encode()]}, tool_output=Customer(text))
    return Trace(
        trace_id=text,
        model=text,
        output_text=text,
        model_calls=[ModelCall(input_text=text)],
        tool_calls=[call],
        metadata={"object": Opaque(), "set": {text}, "json": json.dumps({"a": f"\n{text}"})},
    )


def everything_written(project):
    return b"".join(file.read_bytes() for file in (project.root / "out").iterdir())


@pytest.mark.parametrize("value", [EMAIL, "4242424242424242", "ghp_" + "aB3dE6gH9" * 4])
def test_evaluators_see_the_value_and_nothing_else_does(run, project, value):
    manager, witness = project.manager(), Witness()
    manager.register(witness)
    case = {"name": value, "input_text": value, "expected_output": value, "tags": [value]}
    case |= {"evaluators": ["witness", f"contains:{value}"], "metadata": {value: value}}
    cases = [case, {"input_text": f"raise {value}", "expected_output": ""}]
    result = run(cases, manager, agent=leaky, name=value, storage="out/runs.db", reports=REPORTS)
    assert witness.saw == [value]
    assert [each.verdict for each in result.results[0].evaluations] == ["fail", "pass"]
    assert len(witness.heard) == 6
    assert result.results[1].test_case.input_text.startswith("raise <")
    for secret in (value, EMAIL):
        assert secret not in repr((result, witness.heard))
        assert secret.encode() not in everything_written(project)


def test_redaction_can_be_turned_off(run, project):
    cases = [{"input_text": EMAIL, "expected_output": EMAIL}]
    assert run(cases, agent=leaky, redact=False, storage="out/runs.db", reports=REPORTS).passed
    assert EMAIL in (project.root / "out/json").read_text()


@pytest.mark.parametrize("where", ["case", "answer"])
def test_what_a_detector_fails_on_is_withheld_and_no_pass(run, project, where):
    class Brittle:
        @hookimpl
        def detectors(self):
            return [self]

        def detect(self, text):
            if "PRIVATE" in text:
                raise ValueError(text)
            return []

    manager = project.manager()
    manager.register(Brittle(), name="brittle")
    texts = ["PRIVATE" if where == "case" else "private", "public"]
    cases = [{"input_text": text, "evaluators": "contains:p"} for text in texts]
    result = run(cases, manager, agent=str.upper, storage="out/runs.db", reports=REPORTS)
    assert [each.verdict for each in result.results] == ["error", "pass"]
    assert "brittle" in result.results[0].error
    assert b"PRIVATE" not in everything_written(project)


def test_nothing_runs_while_a_detector_is_missing(run, project):
    project.install("broken", "[hookwright.detectors]\nbroken = broken", {"broken": "1 / 0"})
    with pytest.raises(PluginError, match=r"(?s)could not be redacted.*broken"):
        run([{"input_text": EMAIL}], project.manager(), storage="runs.db")
    assert not (project.root / "runs.db").exists()


@pytest.mark.parametrize("redact", [True, False])
def test_data_that_holds_itself_is_an_error(run, redact):
    loop = []
    loop.append(loop)
    trace = Trace(output_text="", metadata={"loop": loop})
    result = run([{"input_text": "", "expected_output": ""}], agent=lambda _: trace, redact=redact)
    assert "holds itself" in result.results[0].error
