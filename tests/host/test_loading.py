import shutil
import sys

import pytest

from hookwright import (
    ConfigError,
    PluginCallError,
    PluginError,
    PluginManager,
    PluginRegistrationError,
    PluginStatus,
    hookimpl,
)
from host.fault_table import PASS, hook, validator

FILES = "[plugins]\nplugin_files = ['plugins']\n"
MARKS_IMPORT = "import pathlib\npathlib.Path('marker').touch()"


def outside(manager):
    return {each.name: each.status for each in manager.plugins if not each.builtin}


def test_help_and_list_work_beside_a_broken_plugin(project):
    project.write("plugins/bad.py", f"{MARKS_IMPORT}\nraise RuntimeError('broken')")
    project.write("hookwright.toml", FILES)
    for command in ([], ["run"], ["plugins"], ["plugins", "list"]):
        assert project.cli(*command, "--help").returncode == 0
    assert not (project.root / "marker").exists()
    listing = project.cli("plugins", "list")
    assert listing.returncode == 0
    assert "bad" in listing.stdout
    assert "broken" in listing.stdout


def test_a_plugin_with_one_invalid_hook_is_not_half_registered(project):
    class Half:
        @hookimpl
        def adapters(self):
            return {"half": dict}

        @hookimpl
        def detectors(self, wrong):
            return []

    manager = project.manager()
    with pytest.raises(PluginRegistrationError, match="unknown argument `wrong`"):
        manager.register(Half(), name="half")
    assert "half" not in manager.offers("adapters").items
    del Half.detectors
    manager.register(Half(), name="half")
    assert "half" in manager.offers("adapters").items


def test_all_problems_of_a_plugin_are_reported_at_once(project):
    members = "@hookimpl\ndef critque(self): ...\n@hookimpl\nasync def detectors(self, x): ..."
    project.write("plugins/a.py", validator(members, host_version=">9", python_version="nine"))
    (failure,) = project.manager(FILES).failures
    assert len(failure.error.problems) == 5
    assert all(problem.fix for problem in failure.error.problems)


def test_unregistering_removes_both_implementations_of_a_hook(project):
    class Twice:
        @hookimpl(specname="adapters")
        def one(self):
            return {"one": dict}

        @hookimpl(specname="adapters")
        def two(self):
            return {"two": dict}

    manager = project.manager()
    before = manager.hook.adapters()
    manager.register(Twice(), name="twice")
    assert len(manager.hook.adapters()) == len(before) + 2
    manager.unregister("twice")
    assert manager.hook.adapters() == before


@pytest.mark.parametrize("pattern", ["plugins", "plugins/*", "plugins/**/*"])
def test_only_python_files_load(project, pattern):
    project.write("plugins/a.py", hook())
    project.write("plugins/notes.txt", "raise")
    project.write("plugins/.cache/b.py", "raise")
    project.write("plugins/.#a.py", "raise")
    assert outside(project.manager(f"plugins.plugin_files = ['{pattern}']")) == {"a": "active"}


@pytest.mark.parametrize("site", ["site", "earlier"])
def test_leftover_metadata_hides_nothing(project, site):
    project.install("demo", "[hookwright]\ndemo = demo_mod", {"demo_mod": hook()}, version="2")
    leftover = project.install("demo", "", version="1", site=site)
    for file in leftover.iterdir():
        file.unlink()
    assert outside(project.manager()) == {"demo": "active"}


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_call_order_ignores_install_order_and_first_use(project, names, validate):
    for name, group in zip(names, ["hookwright.validate", "hookwright"], strict=True):
        module = f"mod_{name}"
        project.install(name, f"[{group}]\n{name} = {module}", {module: hook()}, site=f"s{name}")
    assert list(validate(project.manager())) == ["a", "b"]


def test_a_lazy_plugin_is_imported_at_its_hooks_first_call(project, validate):
    entry = "[hookwright.validate]\nslow = slow_mod"
    project.install("slow", entry, {"slow_mod": hook(before=MARKS_IMPORT)})
    manager = project.manager()
    manager.hook.detectors()
    assert outside(manager) == {"slow": PluginStatus.UNKNOWN}
    assert not (project.root / "marker").exists()
    assert validate(manager)["slow"].value.passed


@pytest.mark.parametrize(
    ("group", "spoils_detectors"), [("hookwright.validate", False), ("hookwright", True)]
)
def test_a_failed_import_fails_the_hooks_it_may_have_had(
    project, group, spoils_detectors, validate
):
    project.install("bad", f"[{group}]\nbad = bad_mod", {"bad_mod": "raise OSError('no')"})
    manager = project.manager()
    assert validate(manager)["bad"].blocks
    assert any(each.blocks for each in manager.hook.detectors.outcomes()) == spoils_detectors


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        ("[hookwright.validat]\nx = x_mod", "Did you mean `validate`?"),
        ("[hookwright.critique]\nx = x_mod", "List it in `hookwright.validate` too"),
        ("[hookwright]\nx = x_mod:Missing", "found no `Missing`"),
        ("[hookwright]\nx = not a reference", "is no reference"),
        ("[hookwright]\nx x_mod", "malformed entry_points.txt"),
    ],
)
def test_a_wrong_entry_point_is_a_failure(project, entry, says):
    project.install("x", entry, {"x_mod": hook()})
    manager = project.manager()
    manager.load_plugins(lazy=False)
    assert says in str(manager.failures[0].error)


def test_a_plain_call_runs_all_and_raises_once(project):
    project.write("plugins/a.py", hook("raise ValueError('first')", "def adapters()"))
    project.write("plugins/b.py", hook("return {'b': dict}", "def adapters()"))
    project.write("plugins/c.py", "import nowhere")
    with pytest.raises(PluginCallError, match="2 plugins failed") as raised:
        project.manager(FILES).hook.adapters()
    assert {failure.plugin for failure in raised.value.failures} == {"a", "c"}
    assert {"b": dict} in raised.value.results


def test_optional_warns_once_and_disable_never_imports(project, caplog):
    project.write("plugins/my_plug.py", hook("raise ValueError('flaky')", "def adapters()"))
    project.write("plugins/noisy.py", MARKS_IMPORT)
    manager = project.manager(f"{FILES}optional = ['my-plug']\ndisable = ['Noisy']")
    assert manager.hook.adapters() == manager.hook.adapters() != []
    assert caplog.text.count("flaky") == 1
    assert not (project.root / "marker").exists()


def test_events_only_warn(project, caplog):
    project.write("plugins/a.py", hook("raise ValueError('deaf')", "def on_test_start(test_name)"))
    assert project.manager(FILES).hook.on_test_start(test_name="t") == []
    assert "deaf" in caplog.text


def test_subclasses_load_and_the_imported_base_does_not(project):
    project.write(
        "plugins/two.py",
        """
        from hookwright import EvaluatorPlugin

        class Shared(EvaluatorPlugin):
            def create_evaluator(self): ...

        class One(Shared):
            name = "one"

        class Two(Shared):
            name = "two"
        """,
    )
    assert outside(project.manager(FILES)) == {"one": "active", "two": "active"}


def test_loading_twice_changes_nothing(project):
    project.write("plugins/a.py", hook())
    project.write("plugins/b.py", "raise OSError")
    manager = project.manager(FILES)
    before = manager.plugins, manager.failures, manager.revision
    manager.load_plugins()
    assert (manager.plugins, manager.failures, manager.revision) == before


def test_each_form_of_reference(project, monkeypatch, validate):
    monkeypatch.setenv("HOME", str(project.root / "home"))
    project.install("pkg", "", {"pkg/mod": hook(), "pkg/cls": validator(name="by_class")})
    project.write("home/dir/file.py", validator(name="by_file") + "class Unwanted(Subject): ...")
    manager = project.manager("""
        [plugins]
        load = ["pkg.mod", "pkg.cls:Subject", "~/dir/file.py:Subject", "short = length", "length"]
        settings.short.max_length = 1
        settings.length.max_length = 9
    """)
    passed = {name: outcome.value.passed for name, outcome in validate(manager).items()}
    assert list(passed) == ["pkg.mod", "by_class", "by_file", "short", "length"]
    assert (passed["short"], passed["length"]) == (False, True)


def test_one_class_by_two_routes_loads_once(project):
    project.write("plugins/a.py", validator())
    assert outside(project.manager(f"{FILES}load = ['plugins/a.py:Subject']")) == {
        "subject": "active"
    }


def test_the_config_settles_a_name_clash(project, validate):
    project.write("plugins/a.py", validator())
    project.write("plugins/b.py", validator())
    assert validate(project.manager(FILES))["subject"].blocks
    assert validate(project.manager(f"{FILES}disable = ['plugins/b.py']"))["subject"].value.passed


def test_a_file_named_like_a_builtin_does_not_replace_it(project):
    project.write("plugins/email.py", hook("return []", "def detectors()"))
    outcomes = project.manager(FILES).hook.detectors.outcomes()
    assert [each.source.builtin for each in outcomes if each.plugin == "email"] == [False, True]


@pytest.mark.parametrize(
    "source",
    [
        f"def validate(text, result): return {PASS}",
        "class Mine:\n    async def critique(self, text, result): ...",
    ],
)
def test_a_forgotten_marker_is_no_helper(project, source):
    project.write("plugins/a.py", source)
    assert "is not marked" in str(project.manager(FILES).failures[0].error)


def test_dependencies_start_first_and_stop_last(project):
    steps = """
        def _on_activate(self): print("start", self.name)
        def _on_cleanup(self): print("stop", self.name)
    """
    project.write("plugins/a.py", validator(steps, "a", dependencies=["lazy-one"]))
    entry = "[hookwright.validate]\nsomething = lazy_mod"
    project.install("lazy", entry, {"lazy_mod": validator(steps, "lazy_one")})
    project.write("hookwright.toml", FILES)
    assert project.cli("run", "--check", input="x").stderr.splitlines()[:2] == [
        "start lazy_one",
        "start a",
    ]
    stops = [line for line in project.cli("run", input="x").stderr.splitlines() if "stop" in line]
    assert stops == ["stop a", "stop lazy_one"]


def test_files_leave_no_trace_in_the_import_system(project):
    project.write("plugins/a.py", hook(before="from . import b"))
    project.write("plugins/b.py")
    path = list(sys.path)
    manager = project.manager(FILES)
    package = manager.get_plugin("a").__package__
    manager.close()
    assert sys.path == path
    assert [name for name in sys.modules if name.partition(".")[0] == package] == []


def test_a_closed_or_misconfigured_manager_never_answers(project):
    manager = project.manager()
    manager.close()
    with pytest.raises(PluginError, match="closed"):
        manager.hook.detectors()
    manager = PluginManager({"plugins": {"load": ["lenght"]}})
    for _ in range(2):
        with pytest.raises(ConfigError, match="Did you mean `length`"):
            manager.hook.detectors()


def test_a_wrong_call_blames_no_plugin(project):
    manager = project.manager()
    with pytest.raises(TypeError, match="check `responses`, `rows`"):
        manager.hook.tag_batch(rows=[])
    with pytest.raises(AttributeError, match="Did you mean `detectors`"):
        manager.hook.detector()


def test_secret_settings_stay_out_of_errors_and_health(project):
    secret = "hunter" + "2" * 8
    members = "def _on_initialize(self): raise ValueError(f'cannot use {self.config}')"
    project.write("plugins/a.py", validator(members))
    settings = f"{{api_key = '{secret}', url = 'db://me:{secret[::-1]}@db.test'}}"
    manager = project.manager(f"{FILES}settings.subject = {settings}")
    plugin = manager.find("subject")
    shown = f"{plugin.error} {manager.health()} {plugin.instance.get_health_status()}"
    assert "db.test" in shown
    assert secret not in shown
    assert secret[::-1] not in shown


def test_a_plugin_in_a_zip_file_is_found(project, monkeypatch):
    project.write("z/zipped-1.dist-info/METADATA", "Name: zipped\nVersion: 1\n")
    project.write("z/zipped-1.dist-info/entry_points.txt", "[hookwright]\nzipped = zipped_mod")
    project.write("z/zipped_mod.py", hook())
    monkeypatch.syspath_prepend(shutil.make_archive(project.root / "bundle", "zip", "z"))
    assert outside(project.manager()) == {"zipped": "active"}
