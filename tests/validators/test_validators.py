import asyncio
import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright import ConfigError, PluginManager, TextResult


def answers(hook, plugin, settings, *texts):
    config = {"plugins": {"auto_discover": False, "settings": {plugin: settings}}}
    with PluginManager(config) as manager:
        call = getattr(manager.hook, hook)
        return [
            asyncio.run(call(text=text, result=TextResult(original_text=text, final_text=text)))[0]
            for text in texts
        ]


def verdict(plugin, text, **settings):
    return answers("validate", plugin, settings, text)[0]


def critique(text, **settings):
    return answers("critique", "readability", settings, text)[0]


def test_all_are_off_until_named(project):
    hook = project.manager().hook
    assert not hook.validate.is_implemented()
    assert not hook.critique.is_implemented()


@pytest.mark.parametrize(
    "name", ["length", "required_terms", "forbidden_terms", "pattern", "json_schema"]
)
def test_nothing_to_check_is_a_settings_error(project, name):
    with pytest.raises(ConfigError, match=f"(?s){name}.*nothing to check"):
        project.manager(f'[plugins]\nload = ["{name}"]')


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("length", {"min_length": 5, "max_length": 4}, "no text could pass"),
        ("length", {"max_lenght": 4}, "Did you mean `max_length`"),
        ("required_terms", {"terms": ["a", " "]}, "is empty"),
        ("pattern", {"must_match": ["a(?=b)"]}, "no look-around"),
        ("pattern", {"must_not_match": ["\bword"]}, "backspace"),
        ("json_schema", {"schema": {}}, "nothing to check"),
        ("json_schema", {"schema": {"type": "objekt"}}, r"bad schema at \$\.type"),
        ("json_schema", {"schema": {"items": {"$ref": "#/$defs/gone"}}}, "not in this schema"),
        ("json_schema", {"schema_file": "missing.json"}, "No such file"),
    ],
)
def test_bad_settings_are_refused_at_start(name, settings, cause):
    with pytest.raises(ConfigError, match=cause):
        verdict(name, "", **settings)


def test_length():
    limits = {"min_length": 3, "max_length": 4}
    results = answers("validate", "length", limits, "ab", "abc", "🙂🙂🙂🙂", "abcde")
    assert [result.passed for result in results] == [False, True, True, False]
    assert results[-1].details == "Too long: 5 characters, at most 4 allowed."
    assert verdict("length", "one  two\nthree", max_length=3, unit="words").passed
    assert not verdict("length", "one two three four", max_length=3, unit="words").passed


@given(st.lists(st.text("abé ", min_size=1), min_size=1, max_size=4))
def test_how_a_file_was_saved_does_not_change_its_length(lines):
    size = len("\n".join(lines))
    saved = "\ufeff" + "\r\n".join(lines) + "\r\n"
    assert verdict("length", saved, min_length=size, max_length=size).passed


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("cat", "A CAT.", True),
        ("cat", "concatenate", False),
        ("cat", "cats, then a _cat_", True),
        ("C++", "I like c++!", True),
        ("risk free", "risk\r\n  free", True),
        ("don't", "Don’t", True),
        ("café", "cafe\u0301", True),
        ("refund", "re\u200bfund", True),
        ("机密", "这是机密文件", True),
        ("Python", "使用Python编程", True),
        ("a.c", "abc", False),
    ],
)
def test_terms_are_found_as_a_reader_would_find_them(term, text, found):
    assert verdict("required_terms", text, terms=[term]).passed is found
    assert verdict("forbidden_terms", text, terms=[term]).passed is not found


def test_term_options_and_details():
    assert verdict("forbidden_terms", "us", terms=["US"], case_sensitive=True).passed
    inside = verdict("forbidden_terms", "a\nconcatenate", terms=["cat"], whole_words=False)
    assert inside.details == "`cat` is forbidden (line 2)."
    assert verdict("required_terms", "a", terms=["a", "b"]).details == "`b` is missing."
    assert verdict("required_terms", "", terms=list("abcdefghijkl")).details.endswith("2 more.")


def test_pattern():
    assert verdict("pattern", "123\r\n", must_match=[r"^\d+$"]).passed
    assert verdict("pattern", "12a", must_match=[r"^\d+$"]).details == r"Nothing matches `^\d+$`."
    found = verdict("pattern", "é\nid 7734", must_not_match=[r"\d{4}"])
    assert found.details == r"Line 2 matches `\d{4}`, which is forbidden."
    assert verdict("pattern", "a" * 100_000 + "!", must_not_match=["^(a+)+$"]).passed


PERSON = {
    "type": "object",
    "required": ["name"],
    "properties": {"age": {"$ref": "#/$defs/age"}, "born": {"format": "date"}},
    "$defs": {"age": {"type": "integer"}},
}


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ('\ufeff{"name": "a", "age": 3}', ""),
        ('{"name": "a", "age": "private"}', '$.age breaks `type: "integer"`.'),
        ('{"name": "a", "born": "private"}', '$.born breaks `format: "date"`.'),
        ("{}", "$: 'name' is a required property."),
        ("private", "Not JSON: Expecting value: line 1 column 1 (char 0)."),
        ('{"name": NaN}', "Not JSON: JSON has no NaN."),
        pytest.param("[" * 10**6, "The JSON is nested too deeply to check.", id="deep"),
    ],
)
def test_json_schema(text, details):
    result = verdict("json_schema", text, schema=PERSON)
    assert (result.passed, result.details) == (not details, details)


def test_a_schema_file_is_relative_to_the_config(project):
    project.write("conf/person.json", json.dumps(PERSON))
    project.write("conf/a.toml", '[plugins.settings.json_schema]\nschema_file = "person.json"')
    done = project.cli("run", "--config", "conf/a.toml", input="{}")
    assert (done.returncode, done.stdout) == (1, "")
    assert "'name' is a required property" in done.stderr


def test_a_remote_reference_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.json"
        with pytest.raises(ConfigError, match="never fetched"):
            verdict("json_schema", "{}", schema={"properties": {"a": {"$ref": url}}})
        with pytest.raises(BlockingIOError):
            server.accept()


def test_readability_tells_plain_from_dense():
    easy = critique("The dog ran to the park. It was a warm day. We sat on the grass. " * 2)
    dense = critique(
        "Organizational interoperability necessitates comprehensive infrastructural "
        "modernization alongside considerable administrative reconfiguration. " * 2
    )
    assert (easy.needs_improvement, dense.needs_improvement) == (False, True)
    assert easy.metadata["grade"] < 4 < 20 < dense.metadata["grade"]


def test_readability_finds_long_sentences_in_prose_only():
    words = "word " * 6
    text = (
        f"# Title\n{words}e.g. one\n{words}end.\n\n- {words}\n- {words}\n\n"
        f"```\n{words * 9}\n```\n| {words * 9} |\n"
    )
    result = critique(text, max_sentence_words=10)
    assert result.suggestions == ["Split the sentence of 15 words on line 2."]


@pytest.mark.parametrize("text", ["", "...", "Antidisestablishmentarianism.", "Это текст. " * 30])
def test_readability_grades_nothing_it_cannot_judge(text):
    result = critique(text)
    assert (result.metadata["grade"], result.needs_improvement) == (None, False)
