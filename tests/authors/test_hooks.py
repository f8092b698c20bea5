"""Each hook has its exact signature in the manual, and a test here that sees it take effect."""

import ast
import asyncio
import inspect
import re
from pathlib import Path

import pytest

from hookwright import (
    CritiqueResult,
    EvalResult,
    Guardrail,
    Response,
    Trace,
    ValidationResult,
    hookimpl,
    hookspecs,
    run_suite,
    run_text,
    tag,
)
from hookwright.testing import ScriptedModel

HOOKS = [name for name, each in vars(hookspecs).items() if hasattr(each, "hookwright_spec")]
MANUAL = (Path(__file__).parents[2] / "docs/hooks.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("hook", HOOKS)
def test_the_manual_has_its_exact_signature(hook):
    [definition] = ast.parse(inspect.getsource(getattr(hookspecs, hook))).body
    signature = ast.unparse(definition).splitlines()[1].removesuffix(":")
    assert f"### `{hook}`\n\n`{signature}`\n" in MANUAL


def test_the_manual_has_no_other_hook():
    assert sorted(re.findall(r"^### `(\w+)`", MANUAL, re.MULTILINE)) == sorted(HOOKS)


@pytest.mark.parametrize("hook", HOOKS)
def test_it_has_a_test(hook):
    assert f"test_hook_{hook}" in globals()


def plugin(hook, function):
    return type("Mine", (), {hook: staticmethod(hookimpl(function))})


@pytest.fixture
def answer(plugin_manager):
    """Gives a manager in which the function answers the hook."""

    def answer(hook, function):
        plugin_manager.register(plugin(hook, function))
        return plugin_manager

    return answer


def suite(manager, **options):
    cases = [{"name": "greeting", "input_text": "hi", "expected_output": "HI"}]
    return run_suite(cases, manager, **{"agent": str.upper, "storage": False} | options)


def test_hook_detectors(answer):
    manager = answer("detectors", lambda: [("order", "internal.order", r"ord-\d+")])
    assert Guardrail(manager).scan("See ORD-1.").modified_text == "See <order>."


def test_hook_policy_templates(make_plugin_manager):
    manager = make_plugin_manager({"policy": "closed"})
    manager.register(plugin("policy_templates", lambda: {"closed": [{"action": "block"}]}))
    assert Guardrail(manager).scan("Hello").blocked


def test_hook_adapters(answer):
    class Quoting:
        def __init__(self, guardrail):
            self.guardrail = guardrail

        def wrap_tool(self, name, tool, agent_id=None):
            return lambda: self.guardrail.guard(tool()).modified_text

    adapter = Guardrail(answer("adapters", lambda: {"quoting": Quoting})).plugin_adapter("quoting")
    assert adapter.wrap_tool("whois", lambda: "kim@example.com")() == "<email>"


def test_hook_validate(answer):
    manager = answer("validate", lambda text: ValidationResult(validator="v", passed="!" in text))
    assert [run_text(manager, text).status for text in ("Go!", "Go.")] == ["clean", "invalid"]


def test_hook_critique(answer):
    def critique(text):
        return CritiqueResult(
            critic="c", feedback=text[::-1], suggestions=[], needs_improvement=True, confidence=1
        )

    report = run_text(answer("critique", critique), "stop")
    assert (report.status, report.critiques[0].feedback) == ("clean", "pots")


def test_hook_models(make_plugin_manager):
    manager = make_plugin_manager({"model": {"provider": "parrot", "name": "Polly"}})
    manager.register(plugin("models", lambda: {"parrot": lambda table: ScriptedModel(table.name)}))
    assert asyncio.run(manager.model.generate(["Who?"]))[0].text == "Polly"


def test_hook_tag_batch(answer):
    manager = answer("tag_batch", lambda responses: [{"size": len(r.text)} for r in responses])

    async def tags():
        return [each.tags async for each in tag(manager, [Response("a"), Response("abc")])]

    assert asyncio.run(tags()) == [{"Mine": {"size": 1}}, {"Mine": {"size": 3}}]


def test_hook_evaluators(answer):
    class Doubter:
        name = "doubter"

        async def evaluate(self, test_case, trace):
            return EvalResult(evaluator_name=self.name, verdict="partial", score=0.5)

    run = suite(answer("evaluators", lambda: [Doubter()]), evaluators=["doubter"])
    assert run.results[0].verdict == "partial"


def test_hook_agent_adapters(answer):
    class Doubler:
        name = "doubler"

        async def invoke(self, input_text, **kwargs):
            return Trace(output_text=input_text * 2)

    run = suite(answer("agent_adapters", lambda: [Doubler()]), agent="doubler")
    assert run.results[0].trace.output_text == "hihi"


def test_hook_reporters(answer):
    class Counter:
        name = "counter"

        def generate(self, run):
            return f"{run.totals.passed} passed"

    shown = []
    suite(answer("reporters", lambda: [Counter()]), reports=["counter"], show=shown.append)
    assert shown == ["1 passed"]


def test_hook_storage_backends(answer):
    saved = []

    class Memory:
        name = "memory"

        async def save_trace(self, trace):
            saved.append(trace.output_text)

        async def setup(self, *arguments, **filters): ...

        load_trace = list_traces = close = setup

    assert suite(answer("storage_backends", lambda: [Memory()]), storage="memory").passed
    assert saved == ["HI"]


def test_hook_on_suite_start(answer):
    heard = []
    listener = answer("on_suite_start", lambda suite_name, cases: heard.append((suite_name, cases)))
    run = suite(listener, name="smoke")
    assert heard == [("smoke", [run.results[0].test_case])]


def test_hook_on_test_start(answer):
    heard = []
    suite(answer("on_test_start", lambda test_name, test_case: heard.append(test_case.input_text)))
    assert heard == ["hi"]


def test_hook_on_test_end(answer):
    heard = []
    suite(
        answer("on_test_end", lambda test_name, result: heard.append((test_name, result.verdict)))
    )
    assert heard == [("greeting", "pass")]


def test_hook_on_suite_end(answer):
    heard = []
    suite(answer("on_suite_end", lambda run: heard.append(run.passed)))
    assert heard == [True]
