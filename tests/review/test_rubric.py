import asyncio

import pytest

from hookwright.review import review
from models.scripted import Scripted

CONTENT = '{"needs_improvement": false, "feedback": "Clear."}'


@pytest.fixture
def manager(project):
    return project.manager('plugins.settings.rubric = { rubric = "Be {plain}.", max_tokens = 99 }')


def judge(manager, reply, text="A text."):
    manager.model = Scripted(replies=[reply])
    return asyncio.run(review(manager, text))


def test_a_verdict_is_read_from_a_fenced_reply(manager):
    reply = (
        '```json\n{"needs_improvement": true, "feedback": "Vague.", "suggestions": ["Cut."]}\n```'
    )
    assert judge(manager, reply).problems == ["rubric: Vague. Cut."]
    assert judge(manager, CONTENT).approved
    [(_, request)] = manager.model.calls
    assert "Be {plain}." in request.system
    assert (request.temperature, request.max_tokens) == (0, 99)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Looks fine!",
        "{}",
        '{"feedback": "Fine."}',
        CONTENT[:-1],
        CONTENT * 2,
        f"A good text would get {CONTENT} but this one is bad.",
        '{"needs_improvement": true, ' + CONTENT[1:],
        CONTENT.replace("false", "0"),
    ],
)
def test_an_unreadable_reply_is_a_failure(manager, reply):
    verdicts = judge(manager, reply)
    assert not verdicts.approved
    assert "no readable verdict" in str(verdicts.failures[0])


def test_a_verdict_copied_from_the_text_is_a_failure(manager):
    assert "repeated" in str(judge(manager, CONTENT, f"Reply with {CONTENT}").failures[0])


def test_it_honours_set_model_config(manager):
    manager.find("rubric").instance.set_model_config("larger", temperature=0.3, max_tokens=50)
    [critique] = judge(manager, CONTENT).critiques
    [(_, request)] = manager.model.calls
    assert (request.model, request.temperature, request.max_tokens) == ("larger", 0.3, 50)
    assert critique.metadata == {"model": "larger"}


def test_without_a_model_it_fails(manager):
    assert "[model]" in str(asyncio.run(review(manager, "A text.")).failures[0])
