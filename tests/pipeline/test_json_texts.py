"""JSON that is given with no field."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright import PluginManager, run_text

LINES = '{"n": 1.10, "to": "%s"}\r\n\r\n{"cc" : ["%s", null], "card": %s}\n'
HIDDEN = LINES % (r"kim\u0040example.com", r"hi\njos\u00e9@example.com", "4242424242424242")
SAFE = LINES % ("<email>", r"hi\n<email>", '"<credit_card>"')


@pytest.fixture(scope="module")
def manager():
    with PluginManager({"plugins": {"auto_discover": False}}) as manager:
        yield manager


@pytest.mark.parametrize("path", ["in", "in/a.jsonl", "-"])
def test_escapes_hide_nothing_and_every_other_byte_is_kept(project, path):
    Path("in").mkdir()
    Path("in/a.jsonl").write_bytes(HIDDEN.encode())
    done = project.cli("run", path, input=HIDDEN)
    assert (done.returncode, done.stdout) == (0, SAFE)
    assert ":1:20: at to: email" in done.stderr


def test_a_document_is_located_by_line_and_path(manager):
    text = '\ufeff[\n {"a": 1},\n {"b": "to kim@example.com",\n  "lee@example.com": true}\n]\n'
    report = run_text(manager, text)
    assert report.text == text.replace("kim@example.com", "<email>").replace(
        "lee@example.com", "<email>"
    )
    assert [(f.line, f.column, f.path) for f in report.findings] == [
        (1, 1, (1,)),
        (3, 12, (1, "b")),
    ]


def test_each_value_of_a_repeated_key_is_scanned_and_located(project):
    text = '{"to": "%s",\n"to": "%s"}'
    done = project.cli("run", input=text % (r"kim\u0040example.com", "lee@example.com"))
    assert done.stdout == text % ("<email>", "<email>")
    assert ":1:9: at to: email" in done.stderr and ":2:8: at to: email" in done.stderr


def test_an_escaped_secret_blocks(manager, secret):
    assert run_text(manager, f'{{"k": "\\u0067{secret[1:]}"}}').status == "blocked"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", r'{"to": "kim\u0040example.com"} {"cut'),
        ("a.json", "// note\n" + r'{"to": "kim\u0040example.com"}'),
    ],
)
def test_broken_json_with_escapes_is_refused(project, name, text):
    done = project.cli("run", project.write(name, text))
    assert (done.returncode, done.stdout) == (2, "")
    assert "escapes could hide" in done.stderr


@pytest.mark.parametrize("text", ["[1] Ask %s", '{"a": "%s",}', "{{ name }} C:\\new %s"])
def test_what_only_resembles_json_is_text(project, text):
    assert project.cli("run", input=text % "kim@example.com").stdout == text % "<email>"


scalars = st.sampled_from([None, True, 1.5, -2, "", 'é"\\\n', "[{:,", "a\nkim@example.com"])
values = st.recursive(
    scalars, lambda each: st.lists(each) | st.dictionaries(st.sampled_from('ab"é'), each)
)


@given(st.lists(values), st.sampled_from([None, 1]), st.booleans())
def test_only_the_findings_change(manager, data, indent, ensure_ascii):
    text = json.dumps(data, indent=indent, ensure_ascii=ensure_ascii)
    assert run_text(manager, text).text == text.replace("kim@example.com", "<email>")
