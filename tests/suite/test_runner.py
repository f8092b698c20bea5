import asyncio
import json
import os
import sys
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookwright import (
    ConfigError,
    InputError,
    Model,
    Response,
    TestCase,
    Totals,
    Trace,
    run_suite,
)

HI = [{"input_text": "hi", "expected_output": "hi"}]


async def obey(order):
    if order == "raise":
        raise ValueError("boom")
    if order == "exit":
        sys.exit(0)
    if order == "cancel":
        raise asyncio.CancelledError
    if order == "hang":
        await asyncio.Event().wait()
    return None if order == "none" else order


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from(["ok", "wrong", "raise", "exit", "cancel", "hang", "none"]), min_size=1
    ),
    st.integers(1, 9),
)
def test_each_case_lands_in_one_total_and_keeps_its_place(manager, orders, concurrency):
    cases = [
        {"input_text": o, "expected_output": "ok", "timeout_seconds": 0.001 if o == "hang" else 60}
        for o in orders
    ]
    run = run_suite(cases, manager, agent=obey, storage=False, concurrency=concurrency)
    passed, failed = orders.count("ok"), orders.count("wrong")
    assert run.totals == Totals(passed=passed, failed=failed, errors=len(orders) - passed - failed)
    assert [result.test_case.input_text for result in run.results] == orders
    assert run.passed == (passed == len(orders))


@pytest.mark.parametrize(
    ("order", "words"),
    [
        ("raise", "raised ValueError: boom"),
        ("raise", "(test_runner.py:"),
        ("exit", "SystemExit"),
        ("none", "returned NoneType. Return a str or a Trace"),
    ],
)
def test_an_agent_s_fault_is_explained(run, order, words):
    assert words in run([{"input_text": order, "expected_output": ""}], agent=obey).results[0].error


def test_a_case_that_nothing_evaluates_is_an_error_and_costs_no_call(run):
    calls = []
    cases = [{"input_text": "a"}, {"input_text": "b", "evaluators": ["exact", "contians:b"]}]
    bare, misspelt = run(cases, agent=calls.append).results
    assert (bare.verdict, misspelt.verdict, calls) == ("error", "error", [])
    assert "Nothing evaluates" in bare.error
    assert "Did you mean `contains`" in misspelt.error


def test_an_expectation_is_checked_even_if_only_the_guardrail_is_named(run):
    [result] = run([{"input_text": "a", "expected_output": "b"}], evaluators=["guardrail"]).results
    assert [(each.evaluator_name, each.verdict) for each in result.evaluations] == [
        ("exact", "fail"),
        ("guardrail", "pass"),
    ]


def test_blocking_agents_run_side_by_side_up_to_the_limit(run):
    barrier, threads = threading.Barrier(40), set()

    def agent(text):
        threads.add(threading.get_ident())
        barrier.wait(30)
        return text

    assert run(HI * 80, agent=agent, concurrency=40).passed
    assert len(threads) == 40


@pytest.mark.parametrize("flaw", ["blocks", "swallows"])
def test_a_late_answer_is_a_timeout(run, flaw):
    async def agent(text):
        try:
            time.sleep(0.05) if flaw == "blocks" else await asyncio.sleep(60)
        except asyncio.CancelledError:
            return text
        return text

    assert "timed out" in run(HI, agent=agent, timeout_seconds=0.01).results[0].error


def test_a_function_that_never_returns_holds_up_neither_the_others_nor_the_exit(project):
    project.write(
        "agent.py", "import time\ndef f(t):\n    print(t)\n    time.sleep(int(t))\n    return t"
    )
    project.write("s.csv", "input_text,expected_output,timeout_seconds\n9999,9999,0.1\n0,0,\n")
    done = project.cli(
        "test", "s.csv", "--agent=python:agent.py:f", "--concurrency=1", "--format=json"
    )
    assert done.returncode == 3
    assert [each["verdict"] for each in json.loads(done.stdout)["results"]] == ["error", "pass"]


def test_a_command_gets_the_input_as_data(run, project):
    text = "$(touch made) ünï\n" * 20_000 + "end"
    assert run([{"input_text": text, "expected_output": text}], agent="command:cat").passed
    assert not (project.root / "made").exists()


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo hi; echo oops >&2; exit 4", "exited with code 4.\noops"),
        ("echo hi; kill -9 $$", "died of signal 9"),
        ("yes", "more than 16 MiB"),
    ],
)
def test_a_failing_command_is_an_error(run, script, words):
    assert words in run(HI, agent=f"command:sh -c '{script}'").results[0].error


def test_a_timeout_ends_a_command_and_its_children(run, project):
    os.mkfifo("alive")
    with os.fdopen(os.open("alive", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        agent = "command:sh -c 'exec 3>alive; sleep 9999 & wait'"
        assert "timed out" in run(HI, agent=agent, timeout_seconds=0.5).results[0].error
        os.set_blocking(pipe.fileno(), True)
        assert pipe.read() == b""  # It ends only when nobody holds the other end.


def test_a_model_is_an_agent(run, project):
    class Echo(Model):
        response_fields = ("usage",)

        async def complete(self, prompt, request):
            usage = {"prompt_tokens": 5, "completion_tokens": 2}
            return Response(f"{request.system} {prompt}", {"usage": usage})

    manager = project.manager()
    manager.model = Echo()
    trace = run(HI, manager, agent="model:Be brief.").results[0].trace
    assert (trace.output_text, trace.model, trace.input_tokens) == ("Be brief. hi", "Echo", 5)
    assert trace.model_calls[0].output_tokens == 2


def test_a_sparse_trace_is_filled_in(run):
    trace = run(HI, agent=lambda text: Trace(output_text=text)).results[0].trace
    assert trace.input_text == "hi" and trace.agent_name and trace.latency_ms > 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"agent": None}, "No agent is named"),
        ({"agent": "pyhton:a.py:f"}, "Did you mean `python`"),
        ({"agent": "python"}, "names no function"),
        ({"agent": "python:absent.py:f"}, "does not exist"),
        ({"agent": "python:json:absent"}, "no attribute 'absent'"),
        ({"agent": "command:./absent"}, "missing, or not executable"),
        ({"agent": "model"}, r"Add a \[model\] table"),
        ({"evaluators": ["exat"]}, "Did you mean `exact`"),
        ({"evaluators": ["regex:("]}, "not an RE2 pattern"),
        ({"evaluators": ["guardrail:strict"]}, "takes no argument"),
        ({"reports": ["htm:x"]}, "Did you mean `html`"),
        ({"reports": ["json", "html"]}, "Only one report"),
        ({"reports": ["json:x", "html:x"]}, "two reports"),
        ({"reports": ["json:."]}, "cannot be written"),
        ({"concurrency": 0}, "concurrency"),
        ({"timeout_seconds": float("nan")}, "timeout_seconds"),
        ({"tags": ["slow"]}, "No case has the tag"),
        ({"baseline": "abc"}, "needs a storage"),
    ],
)
def test_a_mistake_is_refused_before_any_case_runs(run, options, words):
    calls = []
    with pytest.raises((ConfigError, InputError), match=words):
        run(HI, **{"agent": calls.append} | options)
    assert not calls


def test_tags_select_cases(run):
    cases = [TestCase(name=tag, expected_output="", tags=[tag]) for tag in "abc"]
    assert [result.name for result in run(cases, tags=["c", "a"]).results] == ["a", "c"]


def test_each_path_starts_from_the_file_that_holds_it(project):
    project.write(
        "conf/c.toml", '[suite]\nstorage = "kept.db"\nreports = ["junit:r.xml"]\nagent = "model"'
    )
    project.write("suites/words.py", "WORD = 'hi'")
    project.write("suites/bot.py", "import words\ndef f(text): return words.WORD")
    project.write("suites/t/cases.csv", "input_text,expected_output\nx,hi\n")
    project.write("suites/s.yaml", "agent: python:bot.py:f\ncases: t/cases.csv")
    done = project.cli("test", "suites/s.yaml", "--config=conf/c.toml", "--report=html:r.html")
    assert done.returncode == 0 and "PASSED s: 1 of 1" in done.stdout
    assert all((project.root / f).stat().st_size for f in ["conf/kept.db", "conf/r.xml", "r.html"])


def test_async_callers_are_told_the_way(run):
    async def main():
        with pytest.raises(RuntimeError, match="to_thread"):
            run(HI)
        return await asyncio.to_thread(run, HI)

    assert asyncio.run(main()).passed


def test_one_string_is_one_tag(run):
    cases = [TestCase(name=tag, expected_output="", tags=[tag]) for tag in ("a", "b", "ab")]
    assert [result.name for result in run(cases, tags="ab").results] == ["ab"]
