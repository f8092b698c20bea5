"""Every test that takes `url` runs on SQLite, and with `-m postgres` on PostgreSQL."""

import asyncio
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta, timezone

import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hookwright import ConfigError, ModelCall, PluginError, ToolCall, Trace
from hookwright_builtins.suite.storage import SqlStorage


@asynccontextmanager
async def opened(url):
    storage = SqlStorage(url)
    await storage.setup()
    try:
        yield storage
    finally:
        await storage.close()


def use(url, action):
    async def main():
        async with opened(url) as storage:
            return await action(storage)

    return asyncio.run(main())


def stored_runs(url):
    async def load(storage):
        return [await storage.load_run(run.run_id) for run in await storage.list_runs()]

    return use(url, load)


def sql(url, statement):
    url = url.replace("postgresql:", "postgresql+psycopg:")
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        result = connection.execute(sa.text(statement))
        return result.scalars().all() if result.returns_rows else None


def echoes(count):
    return [{"input_text": f"q{n}", "expected_output": f"q{n}"} for n in range(count)]


def test_a_trace_survives_reopening(url):
    trace = Trace(
        output_text="'); DROP TABLE hookwright_traces; --",
        model_calls=[ModelCall(model="m", input_tokens=3)],
        tool_calls=[ToolCall(tool_name="add", tool_input={"a": [1, 2.5, None]}, tool_output=3)],
    )
    use(url, lambda storage: storage.save_trace(trace))
    assert use(url, lambda storage: storage.load_trace(trace.trace_id)) == trace
    assert use(url, lambda storage: storage.load_trace("other")) is None


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.text().map(lambda text: text + "\0\ud83d"))
def test_any_text_comes_back_exactly(url, text):
    async def round_trip(storage):
        await storage.save_trace(trace)
        return await storage.list_traces(agent_name=text, limit=1)

    trace = Trace(agent_name=text, model=text, output_text=text, metadata={"k": text})
    assert use(url, round_trip) == [trace]


def test_traces_are_filtered_replaced_and_listed_newest_first(url):
    async def check(storage):
        async def listed(**filters):
            return [trace.output_text for trace in await storage.list_traces(**filters)]

        noon = datetime(2026, 1, 1, 12, tzinfo=UTC)
        earlier = (noon - timedelta(hours=1)).astimezone(timezone(timedelta(hours=9)))
        for key, text, when in [("a", "stale", noon), ("a", "new", noon), ("b", "old", earlier)]:
            trace = Trace(trace_id=key, agent_name=key, output_text=text, created_at=when)
            await storage.save_trace(trace)
        assert await listed() == ["new", "old"]
        assert await listed(limit=1) == ["new"]
        assert await listed(agent_name="b") == ["old"]
        with pytest.raises(TypeError, match="Did you mean `agent_name`"):
            await listed(agentname="b")

    use(url, check)


def test_a_run_is_stored_as_it_was_returned(url, run):
    cases = [*echoes(20), {"input_text": "a", "expected_output": "b"}, {"input_text": "unjudged"}]
    first = run(cases, storage=url)
    assert stored_runs(url) == [first]


def test_a_run_is_compared_with_the_last_or_a_chosen_one(url, run):
    good = run(echoes(2), storage=url)
    run(echoes(2), storage=url, name="another suite")
    bad = run(echoes(3), storage=url, agent=str.upper)
    assert (good.baseline, bad.baseline.run_id) == (None, good.run_id)
    assert [result.previous for result in bad.results] == ["pass", "pass", None]
    assert run(echoes(2), storage=url).baseline.run_id == bad.run_id
    assert run(echoes(2), storage=url, baseline=good.run_id).baseline.totals == good.totals
    with pytest.raises(ConfigError, match="no run `nope`"):
        run(echoes(2), storage=url, baseline="nope")


def test_an_adapter_that_repeats_its_trace_id_loses_nothing(url, run):
    for suffix in "!?":
        run(
            echoes(3), storage=url, agent=lambda t, s=suffix: Trace(trace_id="t", output_text=t + s)
        )
    outputs = [[each.trace.output_text for each in run.results] for run in stored_runs(url)]
    assert outputs == [["q0?", "q1?", "q2?"], ["q0!", "q1!", "q2!"]]


def test_a_newer_schema_is_refused_and_left_alone(url, run):
    run(echoes(1), storage=url)
    sql(url, "UPDATE hookwright_schema SET version = 2")
    with pytest.raises(ConfigError, match="schema version 2"):
        run(echoes(1), storage=url)
    assert sql(url, "SELECT count(*) FROM hookwright_runs") == [1]


def test_a_storage_that_fails_midway_makes_the_run_incomplete(url, run):
    def agent(text):
        if text == "q2":
            sql(url, "DROP TABLE hookwright_results")
        return text

    result = run(echoes(5), storage=url, agent=agent, concurrency=1)
    assert result.totals.passed == 5 and not result.passed
    assert "not stored in full" in result.problems[0]
    assert sql(url, "SELECT count(*) FROM hookwright_traces") == [2]


def test_many_can_create_one_database_at_once(url):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(stored_runs, [url] * 8)) == [[]] * 8
    assert sql(url, "SELECT version FROM hookwright_schema") == [1]


def start(project, url, agent):
    project.write("cases.txt", "".join(f"q{number}\n" for number in range(2000)))
    project.write("hookwright.toml", 'plugins.plugin_files = ["announce.py"]')
    project.write(
        "announce.py",
        """
        import os
        from hookwright import hookimpl

        @hookimpl
        def on_test_end(test_name):
            os.write(2, f"{test_name}\\n".encode())
        """,
    )
    project.write("agent.py", agent)
    options = ["--storage", url, "--agent", "python:agent.py:answer", "--evaluator", "contains:q"]
    command = [sys.executable, "-m", "hookwright", "test", "cases.txt", *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_run_keeps_every_finished_case(url, project, run, ending, code):
    agent = (
        "import time\ndef answer(text):\n    time.sleep(600 * (text == 'q1500'))\n    return text"
    )
    with start(project, url, agent) as process:
        lines = [process.stderr.readline() for _ in range(300)]
        process.send_signal(ending)
        lines += process.stderr.readlines()
    assert process.returncode == code
    announced = {line.strip() for line in lines} - {"interrupted"}
    [killed] = stored_runs(url)
    assert len(announced) >= 300
    assert announced <= {result.name for result in killed.results if result.trace}
    assert killed.finished_at is None and not killed.passed
    if url.startswith("sqlite"):
        assert sql(url, "PRAGMA integrity_check") == ["ok"]
    after = run(echoes(1), storage=url, name="cases")
    assert after.passed and after.baseline is None


def test_two_runs_at_once_share_a_database(url, project):
    agent = """
        import os, pathlib, time
        pathlib.Path(f"{os.getpid()}.ready").touch()
        while len(list(pathlib.Path().glob("*.ready"))) < 2:
            time.sleep(0.01)
        answer = str
        """
    processes = [start(project, url, agent) for _ in range(2)]
    for process in processes:
        process.communicate(timeout=100)
    assert [process.returncode for process in processes] == [0, 0]
    assert [run.totals.passed for run in stored_runs(url)] == [2000, 2000]


@pytest.mark.postgres
def test_a_wrong_password_is_not_repeated(postgres, run):
    url = f"postgresql://tester:open-sesame@{postgres.partition('@')[2]}/postgres"
    with pytest.raises(PluginError, match="authentication failed") as caught:
        run(echoes(1), storage=url)
    assert "sesame" not in str(caught.value)


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://me:open-sesame@{}/db",
        "postgresql://{}/db?password=open-sesame",
        "postgresql://me:open@sesame@{}/db",
        "postgresql://me:open-sesame/db",
        "postgresql:/me:open-sesame@{}/db",
        "mysql://me:open-sesame@{}/db",
    ],
)
def test_no_message_holds_the_password(run, form):
    with socket.socket() as deaf:  # Bound but not listening, so it refuses.
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(PluginError) as caught:
            run(echoes(1), storage=form.format(f"127.0.0.1:{deaf.getsockname()[1]}"))
    assert "sesame" not in str(caught.value)


def test_a_file_that_is_no_database_is_left_alone(project, run):
    file = project.write("notes.db", "my notes " * 100)
    with pytest.raises(PluginError, match=r"notes\.db.*not a database"):
        run(echoes(1), storage="notes.db")
    assert file.read_text() == "my notes " * 100


def test_a_run_of_some_tags_is_no_baseline_for_more(url, run):
    cases = [{"name": t, "input_text": t, "expected_output": t, "tags": [t]} for t in "ab"]
    whole, part = run(cases, storage=url), run(cases, storage=url, tags=["a"])
    assert run(cases, storage=url, tags=["a"]).baseline.run_id == part.run_id
    assert run(cases, storage=url, tags=["b"]).baseline.run_id == whole.run_id
    assert run(cases, storage=url).baseline.run_id == whole.run_id
