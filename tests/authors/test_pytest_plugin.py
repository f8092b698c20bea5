import asyncio
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright import ModelError, Request
from hookwright.testing import ScriptedModel

JUDGE = """
import json
from hookwright import Data, Request, ValidationResult, hookimpl

class Settings(Data):
    question: str

class Judge:
    settings: Settings
    def init(self, ctx): self.ctx = ctx
    @hookimpl
    async def validate(self, text):
        [answer] = await self.ctx.model.generate([self.settings.question + text], Request())
        return ValidationResult(validator="judge", passed=json.loads(answer.text))
"""


def answers(model, *prompts, **request):
    return asyncio.run(model.generate(prompts, Request(**request)))


def test_loading_it_imports_nothing_of_weight():
    script = "import pytest, sys; before = set(sys.modules); import hookwright.testing; "
    script += "print(*set(sys.modules) - before)"
    added = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    packages = {name for name in added if name.partition(".")[0] not in sys.stdlib_module_names}
    assert packages <= {"hookwright", "hookwright.testing", "lazy_loader"}


def test_the_manager_never_sees_installed_plugins(project, make_plugin_manager):
    project.install("eager", "[hookwright]\neager = eager", {"eager": "raise OSError"})
    manager = make_plugin_manager({"plugins": {"auto_discover": True}})
    assert all(plugin.builtin for plugin in manager.plugins)
    assert project.manager().failures


def test_the_contract_test_fails_with_cause_and_fix(project, check_plugin):
    path = project.write("judge.py", JUDGE)
    with pytest.raises(pytest.fail.Exception, match=r"`question` is required.\n  Change"):
        check_plugin(path)
    with pytest.raises(pytest.fail.Exception, match=r"(?s)JSONDecodeError.*stand-in model"):
        check_plugin(path, settings={"question": "Polite? "})
    assert check_plugin(path, settings={"question": "Polite? "}, model=ScriptedModel("true")).passed


def test_the_scripted_model_serves_the_manager(plugin_manager, scripted_model):
    model = scripted_model(["one", "two"])
    assert [each.text for each in answers(plugin_manager.model, "a", "b")] == ["one", "two"]
    assert model.prompts == ["a", "b"]
    with pytest.raises(ModelError, match="no reply to prompt 3"):
        answers(model, "c")


@pytest.mark.parametrize("replies", ["A", {"a": "A"}, str.upper])
def test_each_form_of_script(replies):
    [response] = answers(ScriptedModel(replies, mood="calm"), "a", fields=["mood"])
    assert (response.text, response.metadata) == ("A", {"mood": "calm"})


def test_a_scripted_exception_is_a_model_error():
    with pytest.raises(ModelError, match="TimeoutError"):
        answers(ScriptedModel([TimeoutError()]), "a")


@given(st.text("ab \n"), st.integers(1, 5))
def test_a_reply_is_cut_at_max_tokens(reply, limit):
    fields = ["finish_reason", "logprobs"]
    [response] = answers(ScriptedModel(reply), "a", fields=fields, max_tokens=limit)
    assert reply.startswith(response.text)
    assert response.text.split() == reply.split()[:limit]
    assert len(response.metadata["logprobs"]) == len(response.text.split())
    assert (response.metadata["finish_reason"] == "stop") == (response.text == reply)
