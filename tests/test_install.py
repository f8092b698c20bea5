"""The project and its plugins as pip installs them, in new environments."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CALLS_HOOKS = """
import asyncio, hookwright
with hookwright.PluginManager.from_config("hookwright.toml") as manager:
    result = hookwright.TextResult(original_text="", final_text="")
    (verdict,) = asyncio.run(manager.hook.validate(text="LOUD", result=result))
    print(verdict.validator, verdict.passed, manager.hook.detectors.call_order()[:2])
    print(hookwright.__file__)
"""


def test_an_installed_package_takes_effect_beside_a_dropped_file(venv, project, request):
    request.addfinalizer(lambda: venv.run("pip", "uninstall", "-y", "acme-rules"))
    venv.install(shutil.copytree(ROOT / "docs/examples/acme-rules", project.root / "source"))
    project.write("plugins/pets.py", "def safeai_detectors(): return [('pet', 'own.pet', 'rex')]")
    project.write("hookwright.toml", "plugins.plugin_files = ['plugins/*.py']")

    library = venv.run("python", "-c", CALLS_HOOKS, cwd=project.root)
    answers, location = library.stdout.splitlines()
    assert answers == "no_shouting False ['pets', 'acme_orders']"
    assert Path(location).is_relative_to(venv.root)
    assert Path(location).with_name("py.typed").exists()

    done = venv.run("hookwright", "run", cwd=project.root, input="Rex, ORD-123456, a@example.com")
    assert (done.returncode, done.stdout) == (0, "<pet>, <order>, <email>")
    refused = venv.run("hookwright", "run", cwd=project.root, input="LOUD")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "no_shouting" in refused.stderr


def test_installing_from_a_git_url(new_venv, tmp_path):
    for name in ("src", "plugins_builtin"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "all"]):
        subprocess.run([*git, *command], cwd=tmp_path, check=True, capture_output=True)
    venv = new_venv()
    venv.install(f"git+{tmp_path.as_uri()}")
    assert venv.run("hookwright", "run", input="to a@example.com").stdout == "to <email>"


# Runs an application's own command line. With "host", its one line that makes the manager changes.
APPLICATION = """
import importlib, sys, pluggy, hookwright
manager, module, *sys.argv[1:] = sys.argv[1:]
if manager == "host":
    real = pluggy.PluginManager
    def make(project):
        if project != module:
            return real(project)
        pluggy.PluginManager = real
        return hookwright.Host(project)
    pluggy.PluginManager = make
application = importlib.import_module(module + ".cli")
pm = importlib.import_module(module + ".plugins").pm
assert isinstance(pm, hookwright.Host) == (manager == "host")
application.cli(prog_name=module)
"""
# The same, for a Host that is given the specifications and finds the plugins by itself.
DIRECT = """
import llm.hookspecs, pluggy, hookwright
bare = pluggy.PluginManager("llm")
bare.add_hookspecs(llm.hookspecs)
bare.load_setuptools_entrypoints("llm")
def offered(manager):
    found = []
    register = lambda model, *more, **options: found.append(model.model_id)
    manager.hook.register_models(register=register, model_aliases=[])
    manager.hook.register_tools(register=lambda tool, **k: found.append(tool.__name__))
    return sorted(found)
for config in ({}, {"isolate": ["llm_markov", "llm_tools_simpleeval"]}):
    with hookwright.Host("llm", llm.hookspecs, config) as host:
        assert offered(host) == offered(bare) and not host.failures
print(*offered(bare))
"""


@pytest.fixture(scope="module")
def published(new_venv, wheel):
    venv = new_venv()
    llm = ["llm==0.36", "llm-echo==0.5", "llm-markov==0.1", "llm-tools-simpleeval==0.1.1"]
    venv.install(wheel, *llm, "sqlite-utils-dateutil==0.1", "sqlite-utils-jq==0.1")
    return venv


def test_published_plugins_answer_as_under_pluggy(published, tmp_path):
    def run(*arguments):
        done = published.run("python", "-c", *arguments, input="", env={"LLM_USER_PATH": tmp_path})
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert {"echo", "markov", "simple_eval"} <= set(run(DIRECT).split())
    tool_call = '{"tool_calls": [{"name": "simple_eval", "arguments": {"expression": "6*7"}}]}'
    query = "select dateutil_parse('3rd March 2020') as day, jq('{\"a\": 5}', '.a') as a"
    for expected, *command in (
        ('"prompt": "hello"', "llm", "-n", "-m", "echo", "hello"),
        ("go go go", "llm", "-n", "-m", "markov", "go go", "-o", "length", "3"),
        ('"output": "42"', "llm", "-n", "-m", "echo", "-T", "simple_eval", tool_call),
        ("llm-markov", "llm", "plugins"),
        ("2020-03-03", "sqlite_utils", "memory", query),
    ):
        ours, theirs = (run(APPLICATION, manager, *command) for manager in ("host", "pluggy"))
        assert expected in ours
        assert normalised(ours) == normalised(theirs)


def normalised(output):
    """llm lists its plugins from a set, and gives each tool call a random id."""
    return sorted(line.rstrip(",") for line in output.splitlines() if "tool_call_id" not in line)
