import asyncio
import os
import signal
import subprocess
import sys

import psutil
import pytest

from hookwright import ConfigError, Guardrail, Host, PluginError, Response, TextResult
from host.fault_table import PASS, hook, validator
from host.processes import eventually, is_running

ISOLATED = "[plugins]\nplugin_files = ['plugins']\nisolate = ['subject']\n"
ANSWER_PID = "return ValidationResult(validator='subject', passed=True, details=str(os.getpid()))"
OBEYS = hook(f"""
    with open("calls", "a") as calls:
        print(text, os.getpid(), file=calls)
    if text == "crash":
        os._exit(7)
    if text == "spin":
        sum(range(10**13))
    {ANSWER_PID}
""")


def worker_of_last_call(project):
    calls = project.root / "calls"
    return int(eventually(lambda: calls.exists() and calls.read_text().split())[-1])


def test_an_installed_plugin_is_never_imported_in_the_host(project, validate):
    project.install("x", "[hookwright.validate]\nsubject = x_mod", {"x_mod": OBEYS})
    manager = project.manager("plugins.isolate = ['subject']")
    workers = {int(validate(manager)["subject"].value.details) for _ in range(3)}
    assert "x_mod" not in sys.modules
    assert len(workers) == 1
    assert os.getpid() not in workers
    manager.close()
    assert not is_running(workers.pop())


def test_a_crash_is_not_replayed_and_restarts_are_capped(project, validate):
    project.write("plugins/subject.py", OBEYS)
    manager = project.manager(f"{ISOLATED}max_restarts = 2")
    texts = ["crash", "fine", "crash", "crash", "fine"]
    errors = [str(validate(manager, text)["subject"].error) for text in texts]
    assert ["exit code 7" in error for error in errors] == [True, False, True, True, True]
    assert "cap of 2 restarts" in errors[-1]
    assert (project.root / "calls").read_text().split()[::2] == texts[:-1]
    manager.reload("subject")
    assert validate(manager)["subject"].value.passed


def test_a_new_worker_gets_the_settings_and_the_lifecycle_again(project, validate):
    members = """
        def _on_initialize(self): self.note("initialize", self.config["word"])
        def _on_cleanup(self): self.note("cleanup")
        def note(self, *words):
            with open("log", "a") as log: print(*words, file=log)
        async def validate(self, text, result): os._exit(1) if text == "crash" else 1 / 0
    """
    project.write("plugins/subject.py", validator(members))
    manager = project.manager(f"{ISOLATED}settings.subject.word = 'hello'")
    validate(manager, "crash")
    error = validate(manager)["subject"].error
    manager.close()
    assert (project.root / "log").read_text() == "initialize hello\n" * 2 + "cleanup\n"
    assert "plugins/subject.py:" in str(error)
    assert isinstance(error.__cause__, ZeroDivisionError)
    assert "1 / 0" in error.__cause__.__notes__[0]


def test_objects_stay_in_the_worker_and_survive_its_restart(project):
    project.write(
        "plugins/subject.py",
        """
        import os

        class Codeword:
            name = "codeword"
            def detect(self, text):
                if text == "crash":
                    os._exit(3)
                return [{"match": "swordfish"}] * ("swordfish" in text)

        class Shouting:
            def __init__(self, guardrail):
                self.guardrail = guardrail
            def wrap_tool(self, name, tool, agent_id=None):
                return lambda text: self.guardrail.guard(tool(text)).modified_text.upper()

        def safeai_detectors(): return [Codeword()]
        def safeai_adapters(): return {"shouting": Shouting}
        """,
    )
    guardrail = Guardrail(project.manager(ISOLATED))
    crashed = guardrail.scan("crash")
    assert crashed.blocked
    assert "subject" in crashed.reason
    assert "exit code 3" in crashed.reason
    assert guardrail.scan("say swordfish").modified_text == "say <codeword>"
    tool = guardrail.plugin_adapter("shouting").wrap_tool("echo", lambda text: f"{text}!")
    assert tool("say swordfish") == "SAY <CODEWORD>!"


def test_a_plugins_own_data_classes_arrive_as_their_plain_bases(project, validate):
    before = """
        import collections, enum, hookwright
        class Verdict(hookwright.ValidationResult): ...
        class Level(enum.Enum): HIGH = "high"
        Point = collections.namedtuple("Point", "x y")
    """
    body = "return Verdict(validator='v', passed=True, metadata={'a': [Level.HIGH, Point(1, 2)]})"
    project.write("plugins/subject.py", hook(body, before=before))
    value = validate(project.manager(ISOLATED))["subject"].value
    assert (type(value).__name__, value.metadata) == ("ValidationResult", {"a": ["high", (1, 2)]})


def test_requested_fields_are_enforced_in_the_worker(project):
    project.write(
        "plugins/subject.py",
        """
        from hookwright import TaggerBase

        class Nosy(TaggerBase):
            def tag_batch(self, responses):
                return [{"n": len(each.metadata["logprobs"])} for each in responses]
        """,
    )
    responses = [Response(text="a", metadata={"logprobs": [-1.0]})]
    with pytest.raises(PluginError, match="required_response_metadata_fields"):
        project.manager(ISOLATED).hook.tag_batch(responses=responses)


def test_what_cannot_cross_is_refused_at_load(project):
    wrapper = "import hookwright\n@hookwright.hookimpl(wrapper=True)\ndef detectors(): yield"
    project.write("plugins/subject.py", wrapper)
    assert "cannot cross to a worker" in str(project.manager(ISOLATED).failures[0].error)
    with pytest.raises(ConfigError, match="known before import"):
        project.manager(ISOLATED.replace("subject", "its_own_name"))


def test_any_pluggy_application_can_isolate_and_pass_callbacks(project):
    import pluggy

    class Specs:
        @pluggy.HookspecMarker("app")
        def collect(self, register): ...

    project.write(
        "a.py",
        """
        import os, pluggy
        @pluggy.HookimplMarker("app")
        def collect(register):
            register(lambda: os.getpid())
            yield from "ab"
        """,
    )
    found = []
    with Host("app", Specs, {"load": ["a.py"], "isolate": ["a"]}) as host:
        assert [list(each) for each in host.hook.collect(register=found.append)] == [["a", "b"]]
        assert found[0]() != os.getpid()


def test_cancelling_a_call_stops_its_worker_without_using_up_restarts(project, validate):
    project.write("plugins/subject.py", OBEYS)
    manager = project.manager(f"{ISOLATED}max_restarts = 0")

    async def main():
        result = TextResult(original_text="", final_text="")
        call = asyncio.create_task(manager.hook.validate(text="spin", result=result))
        worker = await asyncio.to_thread(worker_of_last_call, project)
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call
        return worker

    worker = asyncio.run(main())
    assert eventually(lambda: not is_running(worker))
    assert validate(manager)["subject"].value.passed


def start_run(project, text):
    command = [sys.executable, "-m", "hookwright", "run", project.write("in.txt", text)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_no_worker_outlives_a_killed_host(project):
    project.write("plugins/subject.py", OBEYS)
    project.write("hookwright.toml", ISOLATED)
    with start_run(project, "spin") as host:
        worker_of_last_call(project)
        children = [child.pid for child in psutil.Process(host.pid).children()]
        host.kill()
        assert children
        assert eventually(lambda: not any(map(is_running, children)))


@pytest.mark.parametrize("wait", ["await asyncio.sleep(600)", "time.sleep(600)"])
@pytest.mark.parametrize("isolate", [[], ["subject"], ["tidy"]], ids=str)
def test_ctrl_c_ends_the_command_and_runs_cleanups(project, wait, isolate):
    body = f"open('calls', 'w').write(str(os.getpid()))\n{wait}\nreturn {PASS}"
    unload = "def on_unload(): print('unloaded', file=sys.stderr)"
    project.write("plugins/subject.py", hook(body) + unload)
    tidy = "def _on_cleanup(self): print('tidied', file=sys.stderr)"
    project.write("plugins/tidy.py", validator(tidy, "tidy"))
    project.write(
        "hookwright.toml",
        f"[plugins]\nload = ['plugins/tidy.py', 'plugins/subject.py']\nisolate = {isolate}",
    )
    with start_run(project, "text") as host:
        worker_of_last_call(project)
        host.send_signal(signal.SIGINT)
        stdout, stderr = host.communicate(timeout=30)
    assert (host.returncode, stdout, stderr) == (130, "", "unloaded\ntidied\ninterrupted\n")


def test_ctrl_c_in_a_sync_call_leaves_the_worker_in_order(project, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    # The pause lets the host finish sending. Interrupted before that, it replaces the worker.
    interrupt = "open('calls', 'w'); time.sleep(0.5); os.kill(os.getppid(), 2); time.sleep(600)"
    body = f"if not os.path.exists('calls'): {interrupt}"
    project.write(
        "plugins/subject.py", hook(f"{body}\nreturn {{str(os.getpid()): dict}}", "def adapters()")
    )
    manager = project.manager(f"{ISOLATED}max_restarts = 0")
    workers = {child.pid for child in psutil.Process().children()}
    with pytest.raises(KeyboardInterrupt):
        manager.hook.adapters()
    assert int(*manager.hook.adapters()[0]) in workers
