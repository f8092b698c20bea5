import json
import os
from functools import partial
from textwrap import dedent

import pytest

from hookwright import ConfigError, InputError, PluginManager
from hookwright.inspection.checking import Job, check

HEADER = "import asyncio, ctypes, os, threading, time\nfrom hookwright import hookimpl\n"
HEALTHY = 'def safeai_detectors():\n    return [("order", "internal.order", r"ORD-\\d+")]\n'


def checked(target=None, config=None, **options):
    """Forked, to spare each test an interpreter's start. The command's tests spawn."""
    return check(Job(partial(PluginManager, config), target, picklable=False, **options))


def problems(report):
    return [f"{fault.headline(name)} {fault.fix}" for name, fault in report.all_problems()]


def offering(hook, body):
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    value = "{'thing': Thing}" if hook in ("adapters", "models") else "[Thing()]"
    base = "__import__('hookwright').Model" if hook == "models" else "object"
    return (
        f"class Thing({base}):\n{lines}    name = 'thing'\n@hookimpl\ndef {hook}(): return {value}"
    )


FAULTS = {
    "hang at import": ("time.sleep(600)", "bad.py:3): importing it timed out"),
    "exit at import": ("os._exit(0)", "importing it ended the process with exit code 0"),
    "hang in start": (
        HEALTHY + "def start(): time.sleep(600)",
        "bad.py:5): starting it timed out",
    ),
    "loop that holds the GIL": (
        "@hookimpl\ndef validate(): sum(range(10**13))",
        "bad.py:4): `validate` timed out",
    ),
    "segfault in a wrapper": (
        "@hookimpl(wrapper=True)\ndef validate():\n    yield\n    ctypes.string_at(0)",
        "bad.py:6): `validate` ended the process with signal SIGSEGV",
    ),
    "wrapper that spoils results": (
        "@hookimpl(wrapper=True)\ndef critique():\n    return [r.feedback for r in (yield)]",
        "`critique` returned str; expected CritiqueResult",
    ),
    "misspelt hook": ("@hookimpl\ndef critque(): ...", "Did you mean `critique`?"),
    "wrong return": ("@hookimpl\nasync def validate(): return True", "returned bool"),
    "event": ("@hookimpl\ndef on_test_end(result): result.nope", "raised AttributeError"),
    "empty text": (
        "@hookimpl\ndef tag_batch(responses): return [{'a': 1 / len(r.text)} for r in responses]",
        "`tag_batch` raised ZeroDivisionError",
    ),
    "cleanup": (HEALTHY + "def on_unload(): raise OSError('full')", "cleanup raised OSError: full"),
    "example": (
        "from hookwright import PatternDetector\n@hookimpl\n"
        "def detectors(): return [PatternDetector('a', 'b', 'x+', examples=['y'])]",
        "finds nothing in example 1",
    ),
    "policy": (
        "def safeai_policy_templates(): return {'p': {'pii_protection': {'types': ['emial']}}}",
        "Did you mean `email`?",
    ),
    "detect": (
        offering("detectors", "def detect(self, text): return [{'start': 0, 'end': 999}]"),
        "detector `thing` returned a span that is empty or outside the text",
    ),
    "tool adapter": (
        offering("adapters", "def __init__(self, g): ...\ndef wrap_tool(self, *given): ..."),
        "returned from `wrap_tool` None",
    ),
    "model": (
        offering("models", "async def complete(self, prompt, request): return {}[prompt]"),
        "bad.py:4): model `thing` raised KeyError",
    ),
    "evaluator": (
        offering("evaluators", "async def evaluate(self, case, trace): return 1.0"),
        "returned from `evaluate` float; expected EvalResult",
    ),
    "agent": (
        offering("agent_adapters", "async def invoke(self, text): os._exit(7)"),
        "agent adapter `thing` ended the process with exit code 7",
    ),
    "reporter": (
        offering("reporters", "def generate(s, run): [r.trace.model for r in run.results]"),
        "reporter `thing` raised AttributeError",
    ),
    "storage": (
        offering(
            "storage_backends",
            "async def setup(self, *given): ...\n"
            "save_trace = load_trace = list_traces = close = setup",
        ),
        "returned from `list_traces` None; expected list[Trace]",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_and_the_neighbour_still_checked(project, fault):
    source, expected = FAULTS[fault]
    project.write("plugins/bad.py", HEADER + source)
    project.write("plugins/good.py", HEALTHY)
    report = checked("plugins", timeout=1.5 if "timed out" in expected else None)
    [problem] = problems(report)
    assert problem.startswith("bad") and expected in problem
    assert [each.name for each in report.plugins[1].contributes] == ["order"]


def test_a_thread_that_would_keep_the_host_alive(project):
    source = "def spin(): time.sleep(600)\ndef start(): threading.Thread(target=spin).start()\n"
    project.write("spinner.py", HEADER + source + HEALTHY)
    [problem] = problems(checked("spinner.py", timeout=1.5))
    assert problem.startswith("spinner.py:3: exiting, which waits for the plugins' threads")


def test_a_process_that_a_plugin_started_does_not_outlive_the_check(project):
    os.mkfifo("held")
    held = os.open("held", os.O_RDONLY | os.O_NONBLOCK)
    spawn = "import subprocess\nsubprocess.Popen(['sleep', '600'], stdout=open('held', 'w'))\n"
    project.write("spawner.py", spawn + HEALTHY)
    assert checked("spawner.py").passed
    os.set_blocking(held, True)
    assert os.read(held, 1) == b""  # The pipe ends with its last writer.
    os.close(held)


def test_a_crash_in_a_dependency_is_blamed_on_the_dependency(project):
    declare = (
        "from hookwright import PluginMetadata\nmetadata = PluginMetadata(name={!r}, version='1', "
        "author='', description='', plugin_type='tool', dependencies={!r})\n"
    )
    project.write("plugins/base.py", HEADER + declare.format("base", []) + "def init(): os.abort()")
    project.write("user.py", declare.format("user", ["base"]))
    user, base = problems(checked("user.py", {"plugins": {"plugin_files": ["plugins"]}}))
    assert "needs `base`, which failed" in user
    assert base.startswith("base (plugins/base.py:5): starting it ended the process with signal")


def test_a_target_is_not_blamed_for_a_broken_neighbour(project):
    project.write("plugins/bad.py", "import os; os._exit(1)")
    project.write("mine.py", "def safeai_policy_templates(): return {'mine': []}")
    report = checked("mine.py", {"plugins": {"plugin_files": ["plugins"]}})
    assert ([each.name for each in report.plugins], report.passed) == (["mine"], True)


@pytest.mark.parametrize("target", ["site/acme.py", "acme", "acme-rules", "acme:Rules", "own"])
def test_each_form_of_target(project, target):
    source = """
    from hookwright import PluginMetadata, hookimpl
    class Rules:
        metadata = PluginMetadata(
            name="own", version="1", author="", description="", plugin_type=None
        )
        @hookimpl
        def detectors(self): return [("order", "internal.order", "ORD")]
    """
    project.install("acme", "[hookwright]\nacme-rules = acme", {"acme": source})
    [plugin] = checked(target, {"plugins": {"disable": ["own"] * (target != "own")}}).plugins
    assert (plugin.name, plugin.hooks, plugin.problems) == ("own", ["detectors"], [])


@pytest.mark.parametrize("target", ["gone.py", "no/where", "emial", "empty"])
def test_a_target_that_is_not_there_is_a_usage_error(project, target):
    (project.root / "empty").mkdir()
    with pytest.raises(InputError, match=target):
        checked(target)


def test_nothing_to_check_is_no_pass(project):
    project.write("plugins/helper.py", "LIMIT = 3")
    assert not checked("plugins").passed
    assert not checked("plugins/helper.py").passed


def test_a_fault_of_the_config_is_raised(project):
    with pytest.raises(ConfigError, match="Did you mean `pci_dss`"):
        checked(config={"policy": "pci_ds"})


def test_a_secret_setting_stays_out_of_the_report(project):
    body = "async def evaluate(self, case, trace): raise OSError(KEPT['api_key'])"
    keep = "\nKEPT = {}\ndef init(ctx): KEPT.update(ctx.settings)"
    project.write("leaky.py", HEADER + offering("evaluators", body) + keep)
    [problem] = problems(checked("leaky.py", settings={"api_key": "hidden-value"}))
    assert "raised OSError: ***" in problem


def test_what_has_no_sample_is_said_to_be_untried(project):
    source = """
    from hookwright import TaggerBase
    class Depth(TaggerBase):
        required_response_metadata_fields = classmethod(lambda cls: ["hidden_states"])
        def tag_batch(self, responses): ...
    """
    project.write("depth.py", source)
    [plugin] = checked("depth.py").plugins
    assert plugin.notes == ["`tag_batch` was not tried: there is no sample for `hidden_states`."]


def test_the_command_checks_what_is_configured(project):
    project.write("hookwright.toml", '[plugins]\nplugin_files = ["plugins"]\nisolate = ["apart"]')
    project.write("plugins/apart.py", HEALTHY)
    project.write("plugins/heavy.py", "import jinja2\nprint('noise')\n" + HEALTHY)
    done = project.cli("plugins", "check", "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["passed"]) == (0, True)
    apart, heavy = report["plugins"][:2]
    assert apart["contributes"] == heavy["contributes"] != []
    assert "jinja2" in heavy["imports"]

    project.write("plugins/quits.py", "import os; os._exit(0)")
    done = project.cli("plugins", "check")
    assert done.returncode == 1
    assert "quits: FAILED" in done.stdout and "heavy: ok" in done.stdout


CLASSES = """
from hookwright import hookimpl
class Base:
    @hookimpl
    def detectors(self): return []
class First(Base): ...
class Second(Base): ...
"""
BOTH = 'a = "acme.rules:First"\nb = "acme.rules:Second"'


@pytest.mark.parametrize(
    ("table", "entries", "expected"),
    [
        ("project.entry-points.hookwright", BOTH, None),
        ('project.entry-points."hookwright.detectors"', BOTH, None),
        ("tool.poetry.plugins.hookwright", BOTH, None),
        ("project.entry-points.hookwright", BOTH.split("\n")[0], 'second = "acme.rules:Second"'),
        ("project.urls", "", "no entry point leads to the plugin `acme.rules:First`"),
        ("project.entry-points.hookwrite", BOTH, "Did you mean `hookwright`?"),
        ("project.entry-points.hookwright_plugins", BOTH, "Did you mean `hookwright`?"),
        ('project.entry-points."hookwright.detector"', BOTH, "Did you mean `detectors`?"),
        ("project.entry-points.hookwright.detectors", BOTH, "needs quotes"),
        ("project.entry_points.hookwright", BOTH, "Did you mean `project.entry-points`?"),
        ("project.entry-points.hookwright", 'a = "acme.rules:Frist"', "Did you mean `First`?"),
        ("project.entry-points.hookwright", 'a = "acme.rule"', "No module named 'acme.rule'"),
    ],
)
def test_a_projects_entry_points(project, table, entries, expected):
    project.write("acme/pyproject.toml", f'[project]\nname = "acme"\n[{table}]\n{entries}')
    project.write("acme/src/acme/__init__.py")
    project.write("acme/src/acme/rules.py", CLASSES)
    before = set(project.root.rglob("*"))
    found = problems(checked("acme"))
    assert expected in "\n".join(found) if expected else found == []
    assert set(project.root.rglob("*")) == before


def test_a_project_may_be_named_by_its_pyproject(project):
    project.write("a/pyproject.toml", '[project]\nname="acme"\nentry-points.hookwright.new="acme"')
    project.write("a/acme.py", HEALTHY)
    assert [plugin.name for plugin in checked("a/pyproject.toml").plugins] == ["new"]


def test_a_project_whose_installed_entry_points_are_stale(project):
    project.install("acme", "[hookwright]\nold = acme", {"acme": "raise OSError"})
    project.write("a/pyproject.toml", '[project]\nname="acme"\nentry-points.hookwright.new="acme"')
    project.write("a/acme.py", HEALTHY)
    report = checked("a")
    assert report.passed
    assert report.notes == [
        "The installed acme has other entry points. Run `pip install -e ./a` again."
    ]


def test_a_setup_script_is_never_run_as_a_plugin(project):
    project.write("old/setup.py", "open('marker', 'w')")
    with pytest.raises(InputError, match="check the plugin by its name"):
        checked("old")
    assert not (project.root / "marker").exists()
