"""The four kinds of plugin, from their authors' side."""

import json
import subprocess
import sys

import pytest

from hookwright import PluginManager

PLUGINS = """
from hookwright import AdapterPlugin, EvaluatorPlugin, ReporterPlugin, StoragePlugin
from hookwright import EvalResult, PluginType, Trace

def log(line):
    with open("events.log", "a") as file:
        print(line, file=file)

class Shouting:
    name = "shouting"
    async def evaluate(self, test_case, trace):
        verdict = "pass" if trace.output_text.isupper() else "partial"
        return EvalResult(evaluator_name=self.name, verdict=verdict, score=1.0)

class Upper:
    name = "upper"
    async def invoke(self, input_text, **kwargs):
        return Trace(agent_name=self.name, input_text=input_text, output_text=input_text.upper())

class Tally:
    name = "tally"
    def generate(self, run):
        return f"{run.totals.passed} good, {run.totals.partial} so-so"

class Folder:
    async def setup(self): log("setup")
    async def save_trace(self, trace): log(f"save {trace.output_text}")
    async def load_trace(self, trace_id): return None
    async def list_traces(self, **filters): return []
    async def close(self): log("close")

class MyEvaluatorPlugin(EvaluatorPlugin):
    @property
    def name(self): return "my-evaluator"
    @property
    def plugin_type(self): return PluginType.EVALUATOR
    def create_evaluator(self): return Shouting()
    def on_load(self): log("load")
    def on_unload(self): log("unload")
    def on_suite_start(self, **kwargs): log(f"begin {len(kwargs['cases'])}")
    def on_test_start(self, test_name): log(f"start {test_name}")
    def on_test_end(self, test_name, **kwargs): log(f"end {kwargs['result'].verdict}")
    def on_suite_end(self): log("finish")

class MyAdapterPlugin(AdapterPlugin):
    name = "my-adapter"
    def create_adapter(self): return Upper()

class MyReporterPlugin(ReporterPlugin):
    name = "my-reporter"
    def create_reporter(self): return Tally()

class MyStoragePlugin(StoragePlugin):
    name = "my-storage"
    def create_storage(self): return Folder()
"""
HI = [{"input_text": "HI"}]


def dropped(project, source=PLUGINS, config=""):
    project.write("mine.py", source)
    return project.manager(f"[plugins]\nplugin_files = ['mine.py']\n{config}")


def test_with_no_config_the_built_ins_are_on_offer_and_touch_nothing(project):
    with PluginManager() as manager:
        assert {each.name for each in manager.get_adapters()} == {"python", "command", "model"}
        assert {"exact", "judge", "guardrail"} <= {each.name for each in manager.get_evaluators()}
        assert len(manager.get_reporters()) == 5 and len(manager.get_storage_backends()) == 1
    assert not list(project.root.iterdir())


def test_the_user_s_come_first(project):
    manager = dropped(project)
    found = [manager.get_evaluators(), manager.get_adapters(), manager.get_reporters()]
    assert [each[0].name for each in found] == ["shouting", "upper", "tally"]
    assert type(manager.get_storage_backends()[0]).__name__ == "Folder"


@pytest.mark.parametrize("way", ["installed", "dropped", "isolated"])
def test_all_four_work_by_name_with_events_around_them(project, way):
    if way == "installed":
        project.install("mine", "[hookwright]\nmine = mine", {"mine": PLUGINS})
    else:
        project.write("mine.py", PLUGINS)
        isolate = "isolate = ['mine']" * (way == "isolated")
        project.write("hookwright.toml", f"[plugins]\nplugin_files = ['mine.py']\n{isolate}")
    project.write("s.txt", "hi\n42\n")
    names = ["--agent=upper", "--evaluator=my_evaluator", "--report=tally", "--storage=my-storage"]
    done = project.cli("test", "s.txt", "--concurrency=1", *names)
    assert (done.returncode, done.stdout, done.stderr) == (1, "1 good, 1 so-so", "")
    assert (project.root / "events.log").read_text().splitlines() == [
        *["load", "setup", "begin 2"],
        *["start case 1", "save HI", "end pass", "start case 2", "save 42", "end partial"],
        *["close", "finish", "unload"],
    ]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("raise SystemExit(0)", "sys.exit(0)"),
        ("raise TimeoutError('its own')", "its own"),
        ("return True", "returned bool; expected EvalResult"),
        ("return EvalResult(evaluator_name='a', verdict='pass', score=7)", "score"),
        ("return EvalResult.model_construct(evaluator_name='a', verdict='ok', score=1)", "verdict"),
    ],
)
def test_a_broken_evaluator_is_named_and_the_others_still_answer(run, project, body, words):
    manager = dropped(project, PLUGINS.replace('verdict = "pass"', f'{body}\n        _ = "pass"'))
    [result] = run(HI, manager, evaluators=["shouting", "contains:HI"]).results
    broken, healthy = result.evaluations
    assert (result.verdict, broken.verdict, healthy.verdict) == ("error", "error", "pass")
    assert "my-evaluator" in broken.reason and words in broken.reason


def test_an_evaluator_that_hangs_times_out(run, project):
    hang = "await __import__('asyncio').sleep(999)\n        verdict ="
    manager = dropped(project, PLUGINS.replace("verdict =", hang))
    result = run(HI, manager, agent="upper", evaluators=["shouting"], timeout_seconds=0.3)
    assert "timed out" in result.results[0].evaluations[0].reason and not result.passed


def test_an_evaluator_cannot_change_what_the_next_one_sees(run, project):
    source = PLUGINS.replace("verdict =", "trace.output_text = 'NO'\n        verdict =")
    assert run(HI, dropped(project, source), evaluators=["shouting", "contains:HI"]).passed


def test_a_product_that_lacks_a_method_is_named_even_if_unused(run, project):
    manager = dropped(project, PLUGINS.replace("def list_traces", "def list_trace"))
    result = run(HI, manager, evaluators=["shouting"])
    assert result.totals.passed == 1 and not result.passed
    assert "my-storage" in result.problems[0] and "`list_traces`" in result.problems[0]


def test_a_failing_event_only_warns(run, project, caplog):
    manager = dropped(project, PLUGINS.replace('log(f"start {test_name}")', "1 / 0"))
    assert run(HI, manager, evaluators=["shouting"]).passed
    assert "ZeroDivisionError" in caplog.text


def test_a_failing_reporter_leaves_no_old_report_and_no_pass(project):
    dropped(project, PLUGINS.replace('return f"{run', 'return 1 / 0, f"{run'))
    old = project.write("tally.txt", "1 good")
    project.write("s.txt", "hi")
    options = ["--agent=upper", "--evaluator=shouting", "--report=tally:tally.txt", "--format=json"]
    done = project.cli("test", "s.txt", *options)
    assert done.returncode == 3 and not old.read_text()
    assert "my-reporter" in json.loads(done.stdout)["problems"][0]


def test_a_user_s_pytest_collects_none_of_our_names(project):
    project.write("test_mine.py", "from hookwright import TestCase\ndef test_it(): assert TestCase")
    command = [sys.executable, "-m", "pytest", "-q", "-Werror::pytest.PytestCollectionWarning"]
    assert "1 passed in" in subprocess.run(command, capture_output=True, text=True).stdout
