import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright import (
    ConfigError,
    CritiqueResult,
    ModelConfig,
    PluginManager,
    ValidationResult,
    hookimpl,
    improve,
)
from hookwright.review import review
from models import scripted
from models.scripted import Scripted


class Good:
    """Passes a text that says `good`, and raises for one that says `crash`."""

    @hookimpl
    async def validate(self, text, result):
        assert "crash" not in text
        assert result.final_text == text
        await asyncio.sleep(3600 * ("slow" in text))
        return ValidationResult(validator="good", passed="good" in text, details="Say good.")


class Critic:
    def __init__(self, wants):
        self.wants = wants

    @hookimpl
    def critique(self, text):
        assert "upset" not in text
        return CritiqueResult(
            critic=self.wants,
            feedback="Dull.",
            suggestions=[f"Add {self.wants}."],
            needs_improvement=self.wants not in text,
            confidence=1,
        )


def run(text, replies, plugins=(Good,), model=None, **limits):
    with PluginManager({"plugins": {"auto_discover": False}}, builtins=False) as manager:
        manager.model = model or Scripted(replies=replies)
        for plugin in plugins:
            manager.register(plugin)
        return asyncio.run(improve(manager, text, **limits))


def test_it_rewrites_until_approved_and_keeps_the_history():
    result = run("bad", ["meh", "good salt"], [Good, Critic("salt")])
    assert (result.original_text, result.final_text, result.iteration) == ("bad", "good salt", 2)
    assert result.metadata == {"stop_reason": "approved", "passed": True, "failures": []}
    verdicts = [(each.metadata["iteration"], each.passed) for each in result.validations]
    assert verdicts == [(0, False), (1, False), (2, True)]
    assert len(result.critiques) == 3
    prompt = result.generations[1].prompt
    assert all(part in prompt for part in ("Say good.", "Add salt.", "meh"))


@pytest.mark.parametrize(("wants", "reason"), [("aab", "approved"), ("ab", "max_iterations")])
def test_more_than_half_of_the_critics_must_be_content(wants, reason):
    result = run("a", [], [Critic(each) for each in wants], max_iterations=0)
    assert result.metadata["stop_reason"] == reason


@given(
    st.lists(
        st.sampled_from(["good", "good salt", "bad", "crash", "upset", "FAIL", ""]), min_size=3
    )
)
def test_a_pass_always_belongs_to_the_returned_text(replies):
    result = run("good", replies, [Good, Critic("salt")])
    [own] = [v for v in result.validations if v.metadata["iteration"] == result.iteration]
    assert own.passed == ("good" in result.final_text)
    assert result.final_text == ["good", *replies][result.iteration]
    assert result.metadata["passed"] == (own.passed and not result.metadata["failures"])
    assert (result.metadata["stop_reason"] == "approved") == (result.final_text == "good salt")


@pytest.mark.parametrize(
    ("last", "reason", "final", "drafts"),
    [
        ("FAIL", "model_error", "meh", 1),
        ("", "model_error", "meh", 2),
        ("good crash", "plugin_failure", "meh", 2),
        ("good upset", "plugin_failure", "good upset", 2),
        ("HANG", "time_limit", "meh", 1),
        ("good slow", "time_limit", "meh", 2),
    ],
)
def test_an_interruption_keeps_the_last_validated_draft(last, reason, final, drafts):
    limit = 1 if reason == "time_limit" else 60
    result = run("bad", ["meh", last], [Good, Critic("salt")], time_limit=limit)
    assert (result.metadata["stop_reason"], result.metadata["passed"]) == (reason, False)
    assert (result.final_text, len(result.generations)) == (final, drafts)


def test_a_rewrite_that_was_cut_off_is_not_the_result():
    model = Scripted(ModelConfig(provider="scripted", max_tokens=2), ["good but unfinished"])
    result = run("bad", [], model=model)
    assert result.final_text == "bad"
    assert "Raise `max_tokens`" in result.metadata["failures"][0]


def test_with_nothing_to_check_there_is_no_pass():
    with pytest.raises(ConfigError, match="No validator or critic"):
        run("anything", [], [])


def test_validators_and_critics_run_together():
    meeting = asyncio.Barrier(2)

    class Both:
        @hookimpl
        async def validate(self, text, result):
            await meeting.wait()
            return await Good().validate(text, result)

        @hookimpl
        async def critique(self, text):
            await meeting.wait()
            return Critic("good").critique(text)

    assert run("good", [], [Both]).metadata["stop_reason"] == "approved"


@pytest.mark.parametrize(("optional", "failures"), [("[]", 1), ('["broken"]', 0)])
def test_a_plugin_that_did_not_load_blocks_once(project, optional, failures):
    project.write("broken.py", "raise OSError")
    manager = project.manager(f'plugins = {{ load = ["broken.py"], optional = {optional} }}')
    verdicts = asyncio.run(review(manager, "text"))
    assert (len(verdicts.failures), verdicts.passed) == (failures, not failures)


@pytest.mark.parametrize(
    ("script", "code", "final"),
    [("longer|ok", 0, "ok"), ("longer|long", 1, "long"), ("longer|FAIL", 3, "longer")],
)
def test_the_command(project, script, code, final):
    project.write(
        "hookwright.toml",
        f"""
        model = {{ provider = "scripted", name = "{script}" }}
        plugins.load = ['{scripted.__file__}']
        plugins.settings.length.max_length = 3
        """,
    )
    done = project.cli("improve", "-", "--max-iterations=2", input="\ufefflongest\r\n")
    assert (done.returncode, done.stdout) == (code, f"{final}\n")
    assert "-longest\n+longer\n" in done.stderr
    file = project.write("draft.txt", "longest")
    history = json.loads(project.cli("improve", file, "--max-iterations=2", "--format=json").stdout)
    assert (history["final_text"], history["generations"][0]["text"]) == (final, "longer")


@pytest.fixture
def odd(project):
    """A validator that passes only a form feed, and presses Ctrl-C when a draft says so."""
    source = """
        import signal
        from hookwright import ValidationResult, hookimpl

        @hookimpl
        def validate(text):
            if text == "stop":
                signal.raise_signal(signal.SIGINT)
            metadata = {"pairs": {(1, 2): 3}, "bytes": bytes([255]), "text": text}
            return ValidationResult(validator="odd", passed=chr(12) in text, metadata=metadata)
    """
    project.write("odd.py", source)
    project.write(
        "hookwright.toml",
        f"""
        model = {{ provider = "scripted", name = "one|two|stop" }}
        plugins.load = ['{scripted.__file__}', "odd.py"]
        """,
    )


def test_an_approved_text_comes_out_as_it_went_in(project, odd):
    text = "a\fb\r\n\u202ec\r\n"
    assert project.cli("improve", "-", input=text).stdout == text
    history = json.loads(project.cli("improve", "-", "--format=json", input=text).stdout)
    metadata = history["validations"][0]["metadata"]
    assert (metadata["pairs"], metadata["text"]) == ({"1,2": 3}, text.rstrip())


def test_ctrl_c_keeps_the_history(project, odd):
    done = project.cli("improve", "-", "--format=json", input="zero")
    history = json.loads(done.stdout)
    assert (done.returncode, history["final_text"], len(history["generations"])) == (130, "two", 3)
    assert history["metadata"] == {"stop_reason": "interrupted", "passed": False, "failures": []}
    assert "Traceback" not in done.stderr
