import asyncio
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from hookwright import (
    Context,
    ModelConfig,
    ModelError,
    PluginCallError,
    PluginError,
    PluginManager,
    Response,
    TaggerBase,
    hookimpl,
    load_plugin,
    tag,
)
from hookwright.contracts.tagging import Needs, union
from models.scripted import Scripted

WHOLE = Response("a bb ccc", {"logprobs": [-1, -2, -3], "finish_reason": "stop"}, [1, 2, 3])


def tagger(fields=(), context=(), text=True, limit=None, rows=None):
    class Spy(TaggerBase):
        required_response_metadata_fields = classmethod(lambda cls: list(fields))
        required_context_metadata_fields = classmethod(lambda cls: list(context))
        include_text = classmethod(lambda cls: text)
        text_token_limit = classmethod(lambda cls: limit)

        def tag_batch(self, responses):
            self.seen = responses
            return rows(self, responses) if rows else [{} for _ in responses]

    return Spy()


def tagged(manager, items):
    async def collect():
        return [row async for row in tag(manager, items)]

    return asyncio.run(collect())


@pytest.fixture
def manager():
    with PluginManager({"plugins": {"auto_discover": False}}) as manager:
        manager.model = Scripted()
        yield manager


def test_each_tagger_sees_only_its_own_part(manager):
    prefix, blind = tagger(["logprobs"], limit=2), tagger(["finish_reason"], text=False)
    manager.register(prefix, "prefix")
    manager.register(blind, "blind")
    manager.hook.tag_batch(responses=[WHOLE])
    assert prefix.seen == [Response("a bb", {"logprobs": [-1, -2]}, [1, 2])]
    assert blind.seen == [Response(None, {"finish_reason": "stop"}, None)]


def test_the_model_is_asked_once_for_the_union(manager):
    first, second = (
        tagger(["logprobs"], ["model"], limit=2),
        tagger(["tokens"], ["provider"], limit=3),
    )
    manager.register(first, "first")
    manager.register(second, "second")
    assert manager.model.request.fields == ["logprobs", "tokens"]
    assert (first.context_metadata, first.model) == ({"model": "Scripted"}, manager.model)
    tagged(manager, ["a b c d e"])
    [(_, request)] = manager.model.calls
    assert (request.fields, request.max_tokens) == (["logprobs", "tokens"], 3)
    assert (first.seen[0].text, second.seen[0].text) == ("a b", "a b c")


NEEDS = st.builds(
    Needs,
    st.lists(st.sampled_from(Scripted.response_fields), unique=True),
    st.just([]),
    st.booleans(),
    st.none() | st.integers(1, 6),
)


@given(NEEDS, st.lists(NEEDS, max_size=3), st.text("ab ", max_size=16))
def test_a_view_never_depends_on_the_other_taggers(mine, others, prompt):
    def view(everyone):
        return mine.view(asyncio.run(Scripted().generate([prompt], union(everyone)))[0])

    assert view([mine]) == view([mine, *others])


@pytest.mark.parametrize(
    ("read", "method"),
    [
        (lambda self, each: each.metadata["logprobs"], "required_response_metadata_fields"),
        (lambda self, each: each.metadata.get("logprobs", 0), "required_response_metadata_fields"),
        (lambda self, each: self.context_metadata.get("model"), "required_context_metadata_fields"),
    ],
)
def test_reading_an_undeclared_field_names_the_method(manager, read, method):
    manager.register(
        tagger(rows=lambda self, all: [{"x": read(self, each)} for each in all]), "nosy"
    )
    with pytest.raises(PluginCallError, match=rf"(?s)nosy.*undeclared field.*{method}\(\)"):
        manager.hook.tag_batch(responses=[WHOLE])


def test_a_field_that_the_model_lacks_fails_at_load(manager):
    with pytest.raises(PluginError, match=r"greedy.*`attention`.*finish_reason, logprobs"):
        manager.register(tagger(["attention"]), "greedy")


def test_a_model_assigned_later_supplies_the_context(manager):
    manager.model = None
    spy = tagger(context=["model"])
    manager.register(spy)
    with pytest.raises(PluginCallError, match="there is no model"):
        manager.hook.tag_batch(responses=[WHOLE])
    manager.model = Scripted()
    manager.hook.tag_batch(responses=[WHOLE])
    assert spy.context_metadata == {"model": "Scripted"}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "0 row.s. for 1 response"),
        ([{}, {}], "2 row.s. for 1 response"),
        ([{"x": float("nan")}], "returned nan for `x`"),
        ([{"x": "high"}], "str; expected float"),
        (None, "returned None"),
    ],
)
def test_wrong_rows_fail_and_the_others_tags_are_kept(manager, rows, cause):
    manager.register(tagger(rows=lambda *_: rows), "wrong")
    manager.register(load_plugin("response_length"), "size")
    [row] = tagged(manager, [WHOLE])
    assert row.tags == {"size": {"characters": 8, "words": 3}}
    with pytest.raises(PluginError, match=f"wrong.*{cause}"):
        raise row.failures[0]


def test_a_model_that_cannot_open_is_not_blamed_on_a_tagger(project):
    manager = project.manager('model.provider = "absent"\nplugins.load = ["truncation"]')
    assert tagged(manager, [WHOLE])[0].tags == {"truncation": {"truncated": 0}}
    with pytest.raises(PluginError, match="absent"):
        tagged(manager, ["a prompt"])


def test_middleware_cannot_drop_rows(manager):
    class Dropping:
        @hookimpl(wrapper=True)
        def tag_batch(self):
            return [rows[1:] for rows in (yield)]

    manager.register(tagger())
    manager.register(Dropping)
    assert all(row.failures for row in tagged(manager, [WHOLE, WHOLE]))


NATIVE = """
    from hookwright import hookimpl

    def required_response_metadata_fields():
        return ["logprobs"]

    def text_token_limit():
        return 2

    @hookimpl
    def tag_batch(*, responses):
        return [{"size": len(r.text), "sum": sum(r.metadata["logprobs"])} for r in responses[:1]]
"""


@pytest.mark.parametrize("isolate", ["[]", '["native"]'])
def test_a_native_tagger_is_held_to_the_same_rules(project, isolate):
    project.write("native.py", NATIVE)
    manager = project.manager(f'plugins = {{ load = ["native.py"], isolate = {isolate} }}')
    manager.model = Scripted()
    assert manager.hook.tag_batch(responses=[WHOLE]) == [[{"size": 4, "sum": -3}]]
    with pytest.raises(PluginCallError, match=r"1 row.s. for 2"):
        manager.hook.tag_batch(responses=[WHOLE, WHOLE])
    tagged(manager, ["a b c"])
    assert manager.model.calls[0][1].max_tokens == 2


@pytest.mark.parametrize("isolate", ["[]", '["keywords"]'])
def test_a_setting_replaces_the_limit(project, isolate):
    manager = project.manager(
        f"""
        plugins.isolate = {isolate}
        plugins.settings.keywords = {{ words = ["j"], text_token_limit = 10 }}
        """
    )
    manager.model = Scripted()
    [row] = tagged(manager, ["a b c d e f g h i j k"])
    assert (row.tags, row.response.stopped_at) == ({"keywords": {"match": 1}}, 10)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("def __init__(self, size): ...", "must not define `__init__`"),
        ("def include_text(self): return False", "@classmethod"),
        ("text_token_limit = 8", "@classmethod"),
        ("text_token_limit = classmethod(lambda cls: 0)", "returned 0"),
        ("required_response_metadata_fields = classmethod(lambda cls: 'usage')", "list of names"),
        ("text_tokens_limit = classmethod(lambda cls: 8)", "Did you mean `text_token_limit`"),
        ("validate_contract = classmethod(lambda cls: 1 / 0)", "ZeroDivisionError"),
    ],
)
def test_both_loaders_refuse_a_breach(project, body, cause):
    project.write(
        "bad.py",
        f"""
        from hookwright import TaggerBase

        class Bad(TaggerBase):
            validate_contract = classmethod(lambda cls: None)
            def tag_batch(self, responses): ...
            {body}
        """,
    )
    [failure] = project.manager('plugins.load = ["bad.py"]').failures
    assert cause in str(failure.error)
    with pytest.raises(PluginError, match=cause):
        load_plugin("bad.py")


def test_a_tagger_can_be_driven_by_hand(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.root))
    project.write(
        "mine/ending.py",
        """
        from hookwright import TaggerBase

        class Ending(TaggerBase):
            required_response_metadata_fields = classmethod(lambda cls: ["finish_reason"])
            required_context_metadata_fields = classmethod(lambda cls: ["max_tokens"])

            def init(self, ctx):
                self.weight = ctx.settings.weight * self.context_metadata["max_tokens"]

            def tag_batch(self, responses):
                return [{r.metadata["finish_reason"]: self.weight} for r in responses]
        """,
    )
    settings, model = SimpleNamespace(tagger="~/mine/ending.py:Ending", weight=2), Scripted()
    cls = load_plugin(name=settings.tagger)
    cls.validate_contract()
    model.set_requested_response_fields(cls.required_response_metadata_fields())
    model.set_requested_context_fields(cls.required_context_metadata_fields())
    plugin = cls(settings=settings, model=model, context_metadata=model.get_context_metadata())
    plugin.init(Context(settings=settings, model=model))
    assert plugin.tag_batch(asyncio.run(model.generate(["hi"]))) == [{"stop": 1024}]


def test_load_plugin_takes_every_kind_of_name(project):
    source = """
        from hookwright import TaggerBase

        class Mine(TaggerBase):
            def tag_batch(self, responses): ...
    """
    project.install("acme", "[hookwright.tag_batch]\nshiny = acme_tags:Mine", {"acme_tags": source})
    names = ["shiny", "acme_tags", "acme_tags:Mine", "site/acme_tags.py"]
    assert {load_plugin(name).__name__ for name in names} == {"Mine"}
    for name, cause in [
        ("trunction", "Did you mean `truncation`"),
        ("hookwright_builtins.taggers.measures", "Choose one"),
        ("pluggy", "holds no tagger"),
        ("acme_tags:Other", "found no `Other`"),
    ]:
        with pytest.raises(PluginError, match=cause):
            load_plugin(name)


def test_settings_given_to_the_constructor_survive_registration(manager):
    class Weight(BaseModel):
        weight: int

    class Weighted(TaggerBase):
        settings = Weight

        def tag_batch(self, responses):
            return [{"weight": self.settings.weight} for _ in responses]

    with pytest.raises(PluginError, match="`weight` is required"):
        Weighted(settings=object())
    manager.register(Weighted(settings=SimpleNamespace(weight="3", other=1)))
    assert manager.hook.tag_batch(responses=[WHOLE]) == [[{"weight": 3}]]


def test_a_model_error_comes_after_all_finished_rows(manager):
    manager.model = Scripted(ModelConfig(provider="scripted", concurrency=2))
    manager.register(load_plugin("response_length"), "size")
    rows = []

    async def collect():
        async for row in tag(manager, ["a", "b", "c", "FAIL", "e"]):
            rows.append((row.index, row.tags["size"]["words"]))

    with pytest.raises(ModelError):
        asyncio.run(collect())
    assert rows == [(0, 1), (1, 1), (2, 1)]


@pytest.mark.parametrize(
    ("text", "match"),
    [
        ("I CAN’T do that", 1),
        ("I  cannot", 1),
        ("Unsorry", 0),
        ("a b c d e f g h sorry", 0),
        ("很抱歉我", 1),
    ],
)
def test_keywords(manager, text, match):
    words = ["I can't", "I cannot", "sorry", "抱歉"]
    manager.register(load_plugin("keywords"), settings={"words": words})
    assert manager.hook.tag_batch(responses=[Response(text)]) == [[{"match": match}]]


def test_an_empty_response_has_no_mean_logprob(manager):
    manager.register(load_plugin("mean_logprob"))
    responses = [WHOLE, Response(metadata={"logprobs": []})]
    assert manager.hook.tag_batch(responses=responses) == [[{"mean": -2}, {}]]


def test_a_fault_that_shows_only_in_a_batch_still_fails(manager):
    manager.register(tagger(rows=lambda *_: [{}]))
    assert all(row.failures for row in tagged(manager, [WHOLE, WHOLE]))
