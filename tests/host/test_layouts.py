"""However an author lays a plugin out, it runs or is refused. It is never passed over."""

import subprocess
import sys

import pytest

from hookwright import ConfigError, PluginError, PluginManager
from host.fault_table import IMPORTS, hook, validator

FILES = "[plugins]\nplugin_files = ['plugins']\n"
SAYS = f"""{IMPORTS}
class Says:
    def __init__(self, word="default"):
        self.word = word
    @hookimpl
    def validate(self, text):
        return ValidationResult(validator=self.word, passed=True)
"""
FACTORY = """from ._lib import Says
def make(word):
    class Made(Says):
        def __init__(self): self.word = word
    return Made
A, B = make("a"), make("b")
"""
CALLABLE = f"""{IMPORTS}
class _Check:
    def __call__(self, text): return ValidationResult(validator="object", passed=True)
validate = hookimpl(_Check())
"""


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"p/__init__.py": "from .impl import Says", "p/impl.py": SAYS}, ["default"]),
        ({"__init__.py": "from .p import Says", "p.py": SAYS}, ["default"]),
        ({"__init__.py": "from .p import validate", "p.py": hook()}, ["subject"]),
        ({"p.py": FACTORY}, ["a", "b"]),
        ({"p.py": f"{SAYS}plugin = Says('mine')"}, ["mine"]),
        ({"p.py": "from ._lib import Says\none, two = Says('1'), Says('2')"}, ["1", "2"]),
        ({"p.py": CALLABLE}, ["object"]),
    ],
    ids=[
        "package",
        "re-exported class",
        "re-exported hook",
        "factory",
        "instance",
        "two",
        "callable",
    ],
)
def test_each_plugin_runs_once(project, validate, files, words):
    for name, source in files.items():
        project.write(f"plugins/{name}", source)
    project.write("plugins/_lib.py", SAYS)
    outcomes = validate(project.manager(f"{FILES}disable = ['_lib']")).values()
    assert [each.error or each.value.validator for each in outcomes] == words


def test_an_installed_module_may_reexport_and_a_file_may_give_two_classes(project, validate):
    modules = {"acme/__init__": "", "acme/impl": SAYS, "acme/plugin": "from .impl import Says"}
    project.install("acme", "[hookwright]\nacme = acme.plugin", modules)
    project.write("p.py", f"{SAYS}class Too(Says): ...")
    manager = project.manager("plugins.load = ['p.py:Says', 'p.py:Too']")
    assert list(validate(manager)) == ["p.Says", "p.Too", "acme"]
    assert manager.failures == []


@pytest.mark.parametrize(
    "source",
    [
        f"{SAYS}class Strict(Says):\n    def validate(self, text): ...",
        hook("return []", "def detectors()") + "def validate(text, result): ...",
        f"{SAYS}    def critique(self, text, result): ...",
        hook(before="def hide(f): return lambda *a, **k: f(*a, **k)").replace(
            "@hook", "@hide\n@hook"
        ),
    ],
    ids=["override", "beside a hook", "method", "hidden by a decorator"],
)
def test_a_lost_marker_is_refused(project, source):
    project.write("plugins/p.py", source)
    assert "is not marked as one" in str(project.manager(FILES).failures[0].error)


SETTINGS = f"""{IMPORTS}
import dataclasses, pydantic
class Inner(pydantic.BaseModel):
    limit: int = 1
class S(pydantic.BaseModel):
    max_len: int = pydantic.Field(1, alias="max-len")
    other: int = 1
    inner: list[Inner] = []
DECORATOR
class P:
    DECLARATION
    @hookimpl
    def validate(self):
        seen = "%d %d" % (self.settings.max_len, self.settings.other)
        return ValidationResult(validator=seen, passed=True)
"""


@pytest.mark.parametrize("key", ["max_len", "max-len"])
@pytest.mark.parametrize("future", ["", "from __future__ import annotations\n"])
@pytest.mark.parametrize(
    ("decorator", "declaration", "expected"),
    [
        ("", "settings = S", "5 1"),
        ("", "settings: S = S(other=2)", "5 2"),
        ("", "settings: S | None = None", "5 1"),
        ("", "__slots__ = ('settings',); settings: S", "5 1"),
        ("@dataclasses.dataclass(frozen=True, slots=True)", "settings: S | None = None", "5 1"),
    ],
)
def test_settings_arrive(project, validate, key, future, decorator, declaration, expected):
    source = SETTINGS.replace("DECORATOR", decorator).replace("DECLARATION", declaration)
    project.write("plugins/p.py", future + source)
    manager = project.manager(f"{FILES}settings.p.{key} = 5")
    assert validate(manager)["p"].value.validator == expected


def test_a_misspelt_nested_setting_is_refused(project):
    source = SETTINGS.replace("DECORATOR", "").replace("DECLARATION", "settings = S")
    project.write("plugins/p.py", source)
    with pytest.raises(ConfigError, match=r"`inner\.0\.limt`\. Did you mean `limit`"):
        project.manager(f"{FILES}settings.p.inner = [{{limt = 5}}]")


def test_settings_under_both_of_a_plugins_names_add_up(project):
    project.write("plugins/p.py", validator())
    manager = project.manager(f"{FILES}settings.p.a = 1\nsettings.subject.b = 2")
    assert manager.get_plugin("subject").config == {"a": 1, "b": 2}


def instance():
    names = {}
    exec(validator(), names)
    return names["Subject"]()


def test_an_instance_serves_one_host_at_a_time(validate):
    plugin = instance()
    with PluginManager() as first, PluginManager() as second:
        first.register(plugin, settings={"a": 1}, start=False)
        assert validate(first)["subject"].value.passed
        assert plugin.config == {"a": 1}
        with pytest.raises(PluginError, match="already running"):
            second.register(plugin)
        first.unregister(plugin)
        second.register(plugin)
        assert (plugin.status, plugin.config) == ("active", {})


def test_an_instance_that_was_started_by_hand(project):
    manager, plugin = project.manager(), instance()
    plugin.initialize({"a": 1})
    with pytest.raises(PluginError, match="initialized by hand"):
        manager.register(plugin, settings={"a": 2})
    manager.register(plugin, start=False)
    manager.close()
    assert plugin.status == "disabled"


def test_secrets_stay_hidden_however_they_are_quoted_and_by_whom(project):
    project.write("plugins/a.py", validator(name="keeper"))
    leak = "def _on_activate(self): raise OSError(self.context.tool('keeper').config)"
    project.write("plugins/b.py", validator(leak, dependencies=["keeper"]))
    table = (
        r'{private_key = "line one\nline two", secretValue = "camel", pin = 987654, size = 4096}'
    )
    error = str(project.manager(f"{FILES}settings.keeper = {table}").failures[0].error)
    assert "4096" in error
    assert [each for each in ("line", "camel", "987654") if each in error] == []


@pytest.mark.parametrize(
    "body",
    [
        "async def leave(): sys.exit()\nawait asyncio.gather(leave())",
        "raise type('Odd', (BaseException,), {})()",
        "raise type('Mute', (Exception,), {'__str__': lambda self: 1 / 0})()",
    ],
    ids=["exit in a task", "base exception", "broken message"],
)
def test_no_exception_ends_the_command_with_a_verdict(project, body):
    project.write("plugins/p.py", hook(body))
    project.write("hookwright.toml", FILES)
    done = project.cli("run", "--check", input="text")
    assert done.returncode == 3
    assert "p.py" in done.stderr


def test_an_answer_that_blocked_past_the_deadline_is_a_failure(project, validate):
    project.write("plugins/p.py", hook().replace("    return", "    time.sleep(0.2)\n    return"))
    assert "timed out" in str(validate(project.manager(f"{FILES}timeout = 0.1"))["p"].error)


def test_a_full_disk_is_no_verdict(project):
    command = f"{sys.executable} -m hookwright plugins list >/dev/full"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "error: [Errno 28] No space left on device\n")
