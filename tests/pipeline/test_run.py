import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright import PluginManager, run_files, run_text
from hookwright.pipeline.text import Pipeline

LENGTH = "[plugins.settings.length]\nmax_length = 20\n"
FILES = '[plugins]\nplugin_files = ["plugins"]\n'
FRAGILE = """
    from hookwright import ValidationResult, hookimpl

    @hookimpl
    def validate(text, result):
        print("chatter")
        if "crash" in text:
            raise RuntimeError("out of order")
        return ValidationResult(validator="echo", passed=True, details=result.model_dump_json())
"""


def test_the_quickstart_shows_each_kind_of_plugin(project):
    folder = Path(__file__).parents[2] / "docs/examples/quickstart"
    done = project.cli("run", "--config", folder / "hookwright.toml", folder / "message.txt")
    assert done.returncode == 0
    assert done.stdout.startswith(
        "Hello, my order <order_id> has not come. Please write to <email>"
    )
    for line in ("message.txt:1:17: order_id", "passed length", "advice from readability"):
        assert line in done.stderr


@pytest.mark.parametrize("text", ["", "\ufeffone\r\ntwo\rthré\u0301 \x1b[1m\n\n no end"])
def test_clean_text_goes_out_byte_for_byte(project, text):
    done = project.cli("run", input=text)
    assert (done.returncode, done.stdout) == (0, text)


def test_redaction_keeps_every_other_byte_and_is_located(project):
    Path("a.txt").write_bytes("\ufeffkim@example.com\r\n\r\n🙂 lee@example.com".encode())
    done = project.cli("run", "a.txt")
    assert (done.returncode, done.stdout) == (0, "\ufeff<email>\r\n\r\n🙂 <email>")
    assert [line.split(" ")[0] for line in done.stderr.splitlines()[:2]] == [
        "a.txt:1:1:",
        "a.txt:3:3:",
    ]
    assert "example.com" not in done.stderr


@pytest.fixture(scope="module")
def pipeline():
    with PluginManager({"plugins": {"auto_discover": False}}) as manager:
        yield Pipeline(manager)


@given(st.lists(st.sampled_from(["\n", "\r\n", "🙂 ", "word ", " kim@example.com "])))
def test_every_position_points_at_its_finding(pipeline, parts):
    text = "".join(parts)
    (report,) = pipeline.check_all([text])
    assert report.text == text.replace("kim@example.com", "<email>")
    assert len({(each.line, each.column) for each in report.findings}) == text.count("@")
    for finding in report.findings:
        assert text.split("\n")[finding.line - 1][finding.column - 1 :].startswith("kim@")


def test_the_worst_file_sets_the_exit_code_and_the_others_go_out(project, secret):
    project.write("hookwright.toml", FILES + LENGTH)
    project.write("plugins/fragile.py", FRAGILE)
    texts = {"ok": "fine\n", "key": secret, "long": "word " * 9, "nul": "a\0b", "crash": "crash"}
    for name, text in texts.items():
        project.write(name, text)
    for names, code in [(["key"], 1), (["long"], 1), (["nul", "key"], 2), (["crash", "nul"], 3)]:
        done = project.cli("run", *names, "ok")
        assert (done.returncode, done.stdout) == (code, "fine\n")
        assert secret not in done.stderr
    assert "crash: incomplete: fragile (plugins/fragile.py:7)" in done.stderr


def test_a_plugin_that_did_not_load_stops_all_text(project):
    project.write("hookwright.toml", FILES)
    project.write("plugins/bad.py", "import not_there")
    done = project.cli("run", input="hello")
    assert (done.returncode, done.stdout) == (3, "")
    assert "<stdin>: incomplete: bad" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_other_encodings_never_pass_unscanned(project, encoding):
    done = project.cli("run", input="café kim@example.com".encode(encoding))
    assert (done.returncode, done.stdout) == (2, "")
    assert "<stdin>:1: not UTF-8" in done.stderr


@pytest.mark.parametrize(("text", "code"), [("hello", 0), ("kim@example.com", 1)])
def test_check_writes_nothing(project, text, code):
    done = project.cli("run", "--check", input=text)
    assert (done.returncode, done.stdout) == (code, "")


def test_the_json_report_and_the_validators_see_no_matched_value(project):
    project.write("hookwright.toml", FILES)
    project.write("plugins/fragile.py", FRAGILE)
    done = project.cli("run", "--format", "json", "-o", "out.txt", input="to\nkim@example.com")
    report = json.loads(done.stdout)
    assert (report["version"], report["exit_code"], report["output"]) == (1, 0, "out.txt")
    (item,) = report["items"]
    assert (item["status"], item["findings"][0]["line"]) == ("redacted", 2)
    assert json.loads(item["validations"][0]["details"])["original_text"] == "to\n<email>"
    assert "kim@" not in done.stdout + done.stderr
    assert Path("out.txt").read_text() == "to\n<email>"


def test_a_file_name_cannot_steer_the_terminal(project):
    project.write("a\x1b[2J\nb.txt", "kim@example.com")
    assert project.cli("run", "--check", ".").stderr.startswith(r"a\x1b[2J\nb.txt:1:1: email")


def test_a_closed_pipe_is_quiet(project):
    project.write("a.txt", "hello\n")
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "hookwright", "run", "a.txt"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_plain_run_imports_nothing_heavy(project, monkeypatch):
    monkeypatch.setenv("PYTHONVERBOSE", "1")
    log = project.cli("run", input="hello").stderr
    assert "import 'hookwright.pipeline'" in log
    for module in ("asyncio", "rich", "jsonschema", "distributed", "pyarrow", "yaml"):
        assert f"import '{module}'" not in log


def test_critics_advise_and_validators_decide(project):
    manager = project.manager(LENGTH + "[plugins.settings.readability]\nmax_sentence_words = 2")
    advised, failed = run_text(manager, "One two three."), run_text(manager, "word " * 9)
    assert (advised.text, advised.critiques[0].needs_improvement) == ("One two three.", True)
    assert (failed.status, failed.passed, failed.text) == ("invalid", False, None)


def test_only_a_text_that_passed_is_true(project, secret):
    manager = project.manager()
    assert [bool(run_text(manager, text)) for text in ("", "a", secret)] == [True, True, False]
    assert not run_files(manager, project.write("a.txt", secret))
    with pytest.raises(TypeError, match="not NoneType"):
        run_text(manager, None)


def test_run_text_works_inside_an_event_loop(project):
    async def notebook():
        return run_text(project.manager(LENGTH), "kim@example.com")

    report = asyncio.run(notebook())
    assert (report.text, report.validations[0].passed) == ("<email>", True)
