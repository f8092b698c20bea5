import json
import os
import pty
import subprocess
import sys

import pytest

from models import scripted

CONFIG = f"""
    model = {{ provider = "scripted", max_tokens = 10, concurrency = 2 }}
    plugins.load = ['{scripted.__file__}']
"""


@pytest.fixture(autouse=True)
def config(project):
    project.write("hookwright.toml", CONFIG)


def run(project, file, *taggers, saved=False):
    options = [f"--tagger={name}" for name in taggers] + ["--saved"] * saved
    done = project.cli("tag", file, "--format=json", *options)
    return done, [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.txt", "Sorry no\r\n\r\nYes\r\n"),
        ("p.csv", "\ufeffid;Prompt\n1;Sorry no\n;\n2;Yes\n"),
        ("p.jsonl", '{"prompt": "Sorry no"}\n{"Prompt": "Yes"}\n'),
    ],
)
def test_every_format_gives_the_same_tags(project, name, content):
    done, rows = run(project, project.write(name, content), "keywords")
    assert [row["tags"] for row in rows] == [{"keywords": {"match": m}} for m in (1, 0)]
    assert done.returncode == 0
    assert "keywords.match  mean 0.5" in done.stderr


def test_a_model_error_halfway_keeps_the_finished_rows(project):
    done, rows = run(project, project.write("p.txt", "a\nb\nc\nFAIL\ne\n"), "response_length")
    assert done.returncode == 3
    assert [(row["text"], bool(row["tags"])) for row in rows] == [(t, True) for t in "abc"]
    assert "on line 4" in done.stderr
    assert "the line went dead" in done.stderr


def test_an_isolated_model_that_dies_keeps_the_earlier_batches(project):
    project.write("hookwright.toml", f'{CONFIG}plugins.isolate = ["scripted"]')
    done, rows = run(project, project.write("p.txt", "a\nb\nDIE\n"), "keywords")
    assert (done.returncode, len(rows)) == (3, 2), done.stderr


def test_its_output_can_be_tagged_again_unless_it_was_cut_short(project):
    first, rows = run(project, project.write("p.txt", "a b\n" + "w " * 9), "keywords")
    project.write("saved.jsonl", first.stdout)
    project.write("hookwright.toml", 'model.provider = "not_installed"')
    _, again = run(project, "saved.jsonl", "keywords", saved=True)
    assert [row["tags"] for row in again] == [row["tags"] for row in rows]
    done, lengths = run(project, "saved.jsonl", "response_length", saved=True)
    assert (done.returncode, [row["line"] for row in lengths]) == (2, [1])
    assert "saved.jsonl:2: `response_length` needs more than its first 8 tokens" in done.stderr


def test_bad_records_are_named_and_the_rest_tagged(project):
    table = 'text,Logprobs\na,"[-1, -3]"\nb,\nc,oops\nd,[-4]\n"e,[-1]\n'
    done, rows = run(project, project.write("s.csv", table), "mean_logprob", saved=True)
    assert [row["tags"]["mean_logprob"]["mean"] for row in rows] == [-2, -4]
    assert done.returncode == 2
    for message in ("s.csv:3: `mean_logprob` needs `logprobs`", "s.csv:4: `mean_log", "s.csv:6"):
        assert message in done.stderr


def test_a_header_may_be_written_in_words(project):
    table = project.write("s.csv", "Text,Finish Reason\na,LENGTH\n")
    _, [row] = run(project, table, "truncation", saved=True)
    assert row["tags"] == {"truncation": {"truncated": 1}}


@pytest.mark.parametrize("isolate", ["[]", '["sized"]'])
def test_context_comes_from_the_configured_model(project, isolate):
    source = """
        from hookwright import TaggerBase

        class Sized(TaggerBase):
            required_context_metadata_fields = classmethod(lambda cls: ["max_tokens"])

            def tag_batch(self, responses):
                return [dict(self.context_metadata) for _ in responses]
    """
    project.write("sized.py", source)
    project.write("wrong.py", source.replace("max_tokens", "weather"))
    project.write("hookwright.toml", f"{CONFIG}plugins.isolate = {isolate}")
    done, [row] = run(project, project.write("p.txt", "a"), "sized.py", "wrong.py")
    assert (done.returncode, row["tags"]) == (3, {"sized": {"max_tokens": 10}})
    assert "cannot supply the context field `weather`" in row["failures"][0]


def test_a_failing_tagger_is_incomplete(project):
    project.write("bad.py", "from hookwright import hookimpl\n@hookimpl\ndef tag_batch(): 1 / 0")
    done = project.cli("tag", project.write("p.txt", "a"), "--tagger=bad.py", "--tagger=truncation")
    assert (done.returncode, done.stdout) == (3, '1: truncation.truncated=0 bad=FAILED "a"\n')
    assert "ZeroDivisionError" in done.stderr


@pytest.mark.parametrize(
    ("config", "prompts", "cause"),
    [
        (CONFIG, "a", "No tagger is loaded"),
        ('plugins.load = ["keywords"]', "a", "needs a model"),
        (CONFIG + "plugins.settings.keywords = {}", "", "nothing to tag"),
        (CONFIG.replace("max_tokens", "max_token") + "plugins.settings.keywords = {}", "a", "mean"),
    ],
)
def test_usage_errors(project, config, prompts, cause):
    project.write("hookwright.toml", config)
    done, _ = run(project, project.write("p.txt", prompts))
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_terminal_shows_a_progress_bar(project):
    project.write("p.txt", "a\nb\n")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "hookwright", "tag", "p.txt", "--tagger=keywords"]
    environment = os.environ | {"TERM": "xterm"}
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=environment)
    shown = os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert b"100%" in shown
    assert done.stdout.count(b"\n") == 2


def test_the_output_for_saved_responses_can_be_read_again(project):
    project.write(
        "0.jsonl", '{"text": "a", "finish_reason": "length", "tokens": 57, "metadata": "x"}'
    )
    for number in range(2):
        done, [row] = run(project, f"{number}.jsonl", "truncation", saved=True)
        assert (row["text"], row["tags"]) == ("a", {"truncation": {"truncated": 1}})
        project.write(f"{number + 1}.jsonl", done.stdout)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["s.parquet"], "the name of a table ends in"),
        (["s.txt", "--field=answer"], "--field needs one"),
        (["s.txt", "--tagger=keyword"], "Did you mean `keywords`"),
    ],
)
def test_a_misunderstanding_is_refused(project, arguments, cause):
    project.write(arguments[0], "a")
    done = project.cli("tag", "--saved", "--tagger=response_length", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize("isolate", ["[]", '["inverse"]'])
def test_an_exception_costs_only_the_response_that_caused_it(project, isolate):
    source = """
        from hookwright import hookimpl

        @hookimpl
        def tag_batch(responses):
            return [{"value": 1 / int(each.text)} for each in responses]
    """
    project.write("inverse.py", source)
    project.write("hookwright.toml", f"plugins.isolate = {isolate}")
    file = project.write("s.txt", "\n".join(map(str, range(-6, 294))))
    done, rows = run(project, file, "inverse.py", saved=True)
    assert [row["line"] for row in rows if not row["tags"]] == [7]
    assert done.returncode == 3
    assert "lack its tags: line 7\n299 tagged, 1 incomplete" in done.stderr


def test_a_call_that_crashed_a_worker_is_not_repeated(project):
    source = """
        import os
        from hookwright import hookimpl

        @hookimpl
        def tag_batch():
            print("called", flush=True)
            os._exit(9)
    """
    project.write("crash.py", source)
    project.write("hookwright.toml", 'plugins.isolate = ["crash"]')
    done, _ = run(project, project.write("s.txt", "a\nb"), "crash.py", saved=True)
    assert done.stderr.count("called") == 1
    assert "line 1, 2\n0 tagged, 2 incomplete" in done.stderr
