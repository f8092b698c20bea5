import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookwright import Guardrail, PluginDependencyError, PluginError, TextResult, hookimpl
from host.fault_table import hook, validator

FILES = "[plugins]\nplugin_files = ['plugins']\n"


def version(label, members="", **metadata):
    answer = f"ValidationResult(validator='v', passed=True, details={label})"
    return validator(f"{members}\nasync def validate(self, text): return {answer}", **metadata)


@pytest.mark.parametrize("isolate", [[], ["subject"]], ids=["in process", "isolated"])
@pytest.mark.parametrize("installed", [False, True], ids=["file", "installed"])
def test_a_reload_takes_effect_unless_it_fails(project, validate, isolate, installed, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    path = "site/subject.py" if installed else "plugins/subject.py"
    project.install("x", "[hookwright]\nsubject = subject" * installed)
    project.write("plugins/_helper.py")
    project.write(path, version("'1'"))
    manager = project.manager(f"{FILES}isolate = {isolate}")
    assert validate(manager)["subject"].value.details == "1"
    project.write(path, version("'2'"))
    manager.reload("subject")
    assert validate(manager)["subject"].value.details == "2"
    for broken in ("", "(", version("'3'", host_version=">9"), version("'3'", "def init(s): 1/0")):
        project.write(path, broken)
        with pytest.raises(PluginError, match="the old version is still serving"):
            manager.reload("subject")
        assert validate(manager)["subject"].value.details == "2"
    assert manager.failures == []
    assert manager.health()["subject"]["calls"] == 6


def test_a_reload_mends_a_failed_plugin_and_a_guardrail_follows(project):
    project.write(
        "plugins/rules.py", "from .words import WORD\ndef safeai_detectors(): return [WORD]"
    )
    project.write("plugins/words.py", "WORD = (")
    manager = project.manager(f"{FILES}disable = ['words']")
    guardrail = Guardrail(manager)
    assert guardrail.scan("a cat").blocked
    project.write("plugins/words.py", "WORD = ('pet', 'custom.pet', 'cat')")
    manager.reload("rules")
    assert guardrail.scan("a cat").modified_text == "a <pet>"


def test_dependents_are_reloaded_with_their_tool(project, validate):
    tool = """
        from hookwright import PluginMetadata
        metadata = PluginMetadata(
            name="tool", version="1", author="", description="", plugin_type="tool"
        )
        WORD = {!r}
    """
    project.write("plugins/tool.py", tool.format("old"))
    keeps = "def _on_initialize(self): self.tool = self.context.tool('tool')"
    project.write("plugins/subject.py", version("self.tool.WORD", keeps, dependencies=["tool"]))
    manager = project.manager(FILES)
    project.write("plugins/tool.py", tool.format("new"))
    manager.reload("tool")
    assert validate(manager)["subject"].value.details == "new"
    with pytest.raises(PluginDependencyError, match="is needed by `subject`"):
        manager.unregister("tool")


@pytest.mark.parametrize("remove", [lambda m: m.unregister("slow"), lambda m: m.close()])
def test_cleanup_waits_for_the_calls_under_way(project, remove):
    log = []

    class Slow:
        @hookimpl
        async def critique(self):
            remove(manager)
            await asyncio.sleep(0)
            log.append("answered")

        def on_unload(self):
            log.append("cleaned up")

    manager = project.manager()
    manager.register(Slow(), "slow")
    result = TextResult(original_text="", final_text="")
    asyncio.run(manager.hook.critique.outcomes(text="", result=result))
    assert log == ["answered", "cleaned up"]


def test_threads_that_race_for_a_lazy_plugin_all_get_it_and_it_loads_once(project, validate):
    before = "import time\nopen('imports', 'a').write('x')\ntime.sleep(0.1)"
    project.install("x", "[hookwright.validate]\nx = x_mod", {"x_mod": hook(before=before)})
    manager, barrier = project.manager(), threading.Barrier(8)

    def call(_):
        barrier.wait()
        return validate(manager)["x"].value.passed

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(call, range(8))) == [True] * 8
    assert (project.root / "imports").read_text() == "x"


@pytest.mark.parametrize("isolate", [[], ["provider"]], ids=["in process", "isolated"])
def test_the_model_follows_its_provider(project, isolate):
    provider = """
        from hookwright import Model, Response, hookimpl

        class Fixed(Model):
            async def complete(self, prompt, request): return Response("{0}")
            def close(self): open("closed", "a").write("{0}")

        @hookimpl
        def models(): return dict(fixed=Fixed)
    """
    project.write("plugins/provider.py", provider.format("old"))
    manager = project.manager(f"{FILES}isolate = {isolate}\n[model]\nprovider = 'fixed'")
    old = manager.model
    project.write("plugins/provider.py", provider.format("new"))
    with manager.pinned():
        manager.reload("provider")
        answers = [asyncio.run(each.generate(["?"]))[0].text for each in (old, manager.model)]
        assert (answers, (project.root / "closed").exists()) == (["old", "new"], False)
    manager.close()
    assert (project.root / "closed").read_text() == "oldnew"
