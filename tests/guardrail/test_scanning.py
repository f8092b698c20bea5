import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright import Guardrail, PatternDetector, PluginError


class Coded:
    name = "coded"

    def __init__(self, detect):
        self.detect = detect


def spans(result):
    return [(each.detector, each.start, each.end) for each in result.findings]


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("to 2025550143@example.com now", "to <email> now"),
        ("a@example.com b@example.com", "<email> <email>"),
        ("\ud83d kim@example.com \udc00", "\ud83d <email> \udc00"),
        ("", ""),
    ],
)
def test_redaction(guardrail, text, safe):
    assert guardrail.scan(text).modified_text == safe


def test_offsets_are_code_points_from_the_first_to_the_last(guardrail):
    assert spans(guardrail.scan("🙂🙂 kim@example.com!")) == [("email", 3, 18)]
    assert spans(guardrail.scan("4242424242424242 was declined")) == [("credit_card", 0, 16)]


@pytest.mark.parametrize(
    "text",
    [
        '{"ts": 1790000000005}',
        "123e4567-e89b-12d3-a456-426614174000",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "2026-03-14T09:26:53Z",
    ],
)
def test_look_alikes_pass_unchanged(guardrail, text):
    result = guardrail.scan(text)
    assert (result.findings, result.modified, result.modified_text) == ([], False, text)


def test_overlapping_findings_are_all_reported_and_hidden_as_one(build):
    guardrail = build(("name", "personal", "Mail alice"), ("mine", "personal", r"555-\d+-\d+"))
    result = guardrail.scan("Mail alice.longsurname@example.com now")
    assert (len(result.findings), result.modified_text) == (2, "<email> now")
    result = guardrail.scan("Call 555-123-4567 tomorrow")
    assert (len(result.findings), result.modified_text) == (2, "Call <phone> tomorrow")


def test_secrets_block_each_time_whatever_the_text_says(guardrail, key):
    result = guardrail.scan(f"x {key} y {key[:-1]}Q z {key} # pragma: allowlist secret")
    assert len(result.findings) == 3
    assert (result.blocked, result.modified, result.modified_text) == (True, True, "")
    assert key not in repr(result)


def test_only_the_password_of_a_url_is_the_secret(guardrail):
    findings = guardrail.scan("db://demo:demo@host.test").findings
    assert [(f.start, f.end) for f in findings if f.tag.startswith("secret")] == [(10, 14)]


@pytest.mark.parametrize("unit", [" ", "7", "a.", "é."])
def test_long_runs_hide_nothing_that_follows(guardrail, unit):
    assert guardrail.scan(unit * 50_000 + '", kim@example.com').modified_text.endswith("<email>")


def test_a_match_without_offsets_stands_for_every_occurrence(build):
    guardrail = build(Coded(lambda text: [{"match": "aba"}, {"match": "aba"}]), alone=True)
    assert guardrail.scan("ababa, aba").modified_text == "<coded>, <coded>"


@pytest.mark.parametrize(
    ("detect", "cause"),
    [
        (lambda text: int(text), "ValueError"),
        (lambda text: sys.exit(text), "sys.exit"),
        (lambda text: None, "returned NoneType"),
        (lambda text: [text], "where the finding is"),
        (lambda text: [{"match": text.upper()}], "not in the text"),
        (lambda text: [{"start": 2, "end": 99}], "outside the text"),
        (lambda text: [{"start": 1, "end": 3, "match": text[:2]}], "not its `match`"),
    ],
)
def test_a_failing_detector_blocks_by_name_and_quotes_no_text(build, detect, cause):
    result = build(Coded(detect), alone=True).scan("hello")
    assert result.blocked and len(result.failures) == 1
    assert "mine" in result.reason and cause in result.reason
    assert "hello" not in result.reason.lower()


def test_an_optional_detector_may_fail(build):
    guardrail = build(Coded(int), alone=True, plugins={"optional": ["mine"]})
    assert guardrail.scan("hello").modified_text == "hello"


@pytest.mark.parametrize(
    ("detector", "cause"),
    [
        (("acme", "id", "\bACME-\\d{6}"), "backspace"),
        (("acme", "id", "(a"), "does not compile"),
        (("acme", "id", "a*"), "empty"),
        (("acme", "a"), "(name, tag, regex)"),
        (PatternDetector("acme", "id", "a", examples=["b"]), "example 1"),
        (PatternDetector("acme", "id", "a", counterexamples=["a"]), "counterexample 1"),
        (PatternDetector("acme", "id", "a", context="word"), "list of strings"),
        (Coded, "parentheses"),
    ],
)
def test_a_detector_that_cannot_work_is_refused(build, detector, cause, caplog):
    guardrail = build(detector, alone=True)
    assert cause in caplog.text
    result = guardrail.scan("hello")
    assert result.blocked and cause in result.reason


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Badge 1234", True),
        ("1234 is my badge", True),
        ("staffBadgeNo=1234", True),
        ("STAFF_ID: 1234", True),
        ("staff  id 1234", True),
        (r"x\nbadge 1234", True),
        ("badger 1234", False),
        ("1234\nbadge", False),
        ("badge" + " " * 100 + "1234", False),
    ],
)
def test_context_words(build, text, found):
    detector = PatternDetector("badge", "id", r"\d{4}", context=["badge", "staff id"])
    assert build(detector, alone=True).scan(text).modified is found


@pytest.mark.parametrize("isolate", ["[]", '["rules"]'])
def test_a_dropped_file_and_its_reload(project, isolate):
    source = """
        from hookwright import PatternDetector

        class Word:
            def detect(self, text):
                return [{"match": "%s"}] if "%s" in text else []

        def safeai_detectors():
            return [Word(), PatternDetector("even", "id", r"#\\d", check=lambda v: v[1] in "02")]
    """
    project.write("rules.py", source % ("red", "red"))
    manager = project.manager(f'[plugins]\nplugin_files = ["rules.py"]\nisolate = {isolate}')
    guardrail = Guardrail(manager)
    assert [plugin.name for plugin in guardrail.list_plugins()] == ["rules"]
    assert guardrail.scan("red blue #1 #2").modified_text == "<Word> blue #1 <even>"
    project.write("rules.py", source % ("blue", "blue"))
    manager.reload("rules")
    assert guardrail.scan("red blue").modified_text == "red <Word>"


def test_a_skipped_plugin_is_not_listed(project):
    project.write("off.py", "def safeai_detectors(): return []")
    manager = project.manager('[plugins]\nplugin_files = ["off.py"]\ndisable = ["off"]')
    assert Guardrail(manager).list_plugins() == []


def test_a_plugin_that_did_not_load_blocks(project):
    project.write("bad.py", "import no_such_module")
    result = Guardrail(project.manager('[plugins]\nplugin_files = ["bad.py"]')).scan("hello")
    assert result.blocked and "no_such_module" in result.reason and len(result.failures) == 1


def test_a_call_that_crashed_is_retried_after_a_pause(project, monkeypatch):
    project.write(
        "once.py",
        """
        import os, pathlib
        from hookwright import hookimpl

        @hookimpl
        def detectors():
            if not (mark := pathlib.Path("crashed")).exists():
                mark.touch()
                os._exit(1)
            return [("ticket", "id", "TCK")]
        """,
    )
    now = 0
    monkeypatch.setattr("hookwright.guardrail.scanner.monotonic", lambda: now)
    manager = project.manager('[plugins]\nplugin_files = ["once.py"]\nisolate = ["once"]')
    guardrail = Guardrail(manager)
    assert "crashed" in guardrail.scan("TCK").reason
    now = 60
    assert guardrail.scan("TCK").modified_text == "<ticket>"


@pytest.mark.parametrize(
    ("source", "calls"), [("import no_such_module", 1), ("@hookimpl\ndef detectors(): 1 / 0", 2)]
)
def test_a_lasting_failure_is_not_retried_in_every_scan(project, monkeypatch, source, calls):
    project.write("bad.py", f"from hookwright import hookimpl\n{source}")
    now = 0
    monkeypatch.setattr("hookwright.guardrail.scanner.monotonic", lambda: now)
    guardrail = Guardrail(project.manager('[plugins]\nplugin_files = ["bad.py"]'))
    now = 60
    assert all(guardrail.scan("hello").blocked for _ in range(3))
    assert guardrail.manager.find("email").usage.calls == calls


def test_redact_data_neither_blocks_nor_audits(build, key, tmp_path):
    log = tmp_path / "audit.jsonl"
    rules = [{"action": "block"}]
    guardrail = build(guardrail={"audit_log": log, "rules": rules, "allow": ["hi@example.com"]})
    data = {"note": key, "to": ["kim@example.com", "hi@example.com"]}
    safe = {"note": "<github_token>", "to": ["<email>", "hi@example.com"]}
    assert guardrail.redact_data(data) == safe
    assert log.read_text() == ""


def test_redact_data_raises_rather_than_pass_on_what_it_did_not_scan(build, guardrail):
    with pytest.raises(PluginError, match="mine"):
        build(Coded(int), alone=True).redact_data(["hello"])
    with pytest.raises(ValueError, match="cannot be scanned"):
        guardrail.redact_data([iter("hello")])


def test_a_closed_guardrail_passes_nothing():
    with Guardrail() as guardrail:
        pass
    with pytest.raises(PluginError):
        guardrail.scan("hello")


def test_findings_vanish_and_all_other_text_stays(build):
    report = []
    guardrail = build(Coded(lambda text: report), alone=True)

    @given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 10))))
    def check(pairs):
        text = "".join(chr(0x4E00 + index) for index in range(40))
        report[:] = [{"start": start, "end": start + size} for start, size in pairs]
        hidden = {index for start, size in pairs for index in range(start, start + size)}
        rest = "".join(each for index, each in enumerate(text) if index not in hidden)
        assert guardrail.scan(text).modified_text.replace("<coded>", "") == rest

    check()


def test_threads_share_one_guardrail(build):
    guardrail = build()

    def work(number):
        text = f"{'é' * number} user{number}@example.com, call 202-555-0143"
        return guardrail.scan(text).modified_text, "".join(guardrail.stream([text[:9], text[9:]]))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(work, range(400)))
    finally:
        sys.setswitchinterval(interval)
    assert results == [(f"{'é' * n} <email>, call <phone>",) * 2 for n in range(400)]
