import asyncio
import pickle

import pytest

from hookwright import ConfigError, Model, ModelConfig, ModelError, Request, Response
from models.scripted import Scripted


def ask(model, prompt, request=None):
    return asyncio.run(model.generate([prompt], request))[0]


def test_only_requested_fields_are_returned():
    model = Scripted()
    assert ask(model, "a bb").metadata == {}
    model.set_requested_response_fields(["logprobs"])
    assert ask(model, "a bb").metadata == {"logprobs": [-1, -2]}
    bare = ask(model, "a bb", Request(["finish_reason"], text=False))
    assert bare == Response(metadata={"finish_reason": "stop"})


def test_context_holds_only_requested_fields():
    model = Scripted(ModelConfig(provider="scripted", name="small", max_tokens=9))
    assert model.get_context_metadata() == {}
    model.set_requested_context_fields(["model", "max_tokens"])
    assert model.get_context_metadata() == {"model": "small", "max_tokens": 9}


def test_a_field_that_cannot_be_supplied_lists_those_that_can():
    with pytest.raises(ModelError, match=r"`hidden`.*finish_reason, logprobs, tokens, usage"):
        Scripted().set_requested_response_fields(["hidden"])
    with pytest.raises(ModelError, match=r"`moon`.*max_tokens, model"):
        Scripted().set_requested_context_fields(["moon"])


def test_a_prefix_stops_generation_early():
    response = ask(Scripted(), "a b c d", Request(["logprobs"], token_limit=2))
    assert (response.text, response.stopped_at) == ("a b", 2)
    assert ask(Scripted(), "a b", Request(token_limit=5)).stopped_at is None


def test_an_early_stop_never_falsifies_a_whole_response_field():
    response = ask(Scripted(), "a b c d", Request(["finish_reason", "usage"], token_limit=2))
    assert response.metadata["finish_reason"] == "stop"
    assert response.metadata["usage"]["completion_tokens"] == 4


def test_concurrent_callers_keep_their_own_requests():
    model = Scripted(ModelConfig(provider="scripted", temperature=0.5))

    async def both():
        return await asyncio.gather(
            model.generate(["a b c"], Request(token_limit=1)),
            model.generate(["a b c"], Request(temperature=0)),
        )

    [short], [whole] = asyncio.run(both())
    assert (short.text, whole.text) == ("a", "a b c")
    assert [request.temperature for _, request in model.calls] == [0.5, 0]


def test_a_failure_keeps_finished_responses_and_starts_no_more():
    model = Scripted(ModelConfig(provider="scripted", concurrency=3))
    with pytest.raises(ModelError, match="OSError: the line went dead") as caught:
        asyncio.run(model.generate(["a", "b", "FAIL", "c", "d"]))
    finished = pickle.loads(pickle.dumps(caught.value)).finished
    assert {index: each.text for index, each in finished.items()} == {0: "a", 1: "b"}
    assert len(model.calls) == 3


@pytest.mark.parametrize(
    ("answer", "cause"),
    [("text", "returned str"), (Response(), "asked for `text` and answered without it")],
)
def test_a_provider_that_answers_wrongly_is_named(answer, cause):
    class Careless(Model):
        async def complete(self, prompt, request):
            return answer

    with pytest.raises(ModelError, match=f"`Careless`.*{cause}"):
        ask(Careless(), "hello")


def test_one_string_is_not_taken_for_a_list_of_letters():
    with pytest.raises(TypeError, match="list of prompts"):
        asyncio.run(Scripted().generate("hello"))


def test_a_misspelt_key_gets_a_suggestion():
    with pytest.raises(ConfigError, match="Did you mean `max_tokens`"):
        Scripted(ModelConfig(provider="scripted", max_token=3))
