import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hookwright import run_files

RUN = [sys.executable, "-m", "hookwright", "run"]
RECORD = '{"text": "fine"}\n'


def mode(path):
    return Path(path).stat().st_mode & 0o777


@pytest.mark.parametrize("arguments", [["in.jsonl"], ["."], ["-"]])
def test_stdout_may_not_be_an_input(project, arguments):
    path = project.write("in.jsonl", RECORD)
    with path.open() as stdin, path.open("a") as stdout:
        command = [*RUN, *arguments, "--field", "text"]
        done = subprocess.run(command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE)
    assert (done.returncode, path.read_text()) == (2, RECORD)
    assert b"also an input" in done.stderr


def test_an_empty_folder_is_filled_and_not_replaced(project, monkeypatch):
    project.write("in/sub/a.txt", "fine")
    manager = project.manager()
    Path("out").mkdir()
    monkeypatch.chdir("out")
    run_files(manager, "../in", output=".")
    assert [path.as_posix() for path in Path().rglob("*")] == ["sub", "sub/a.txt"]


def test_a_copy_is_as_private_as_its_original(project):
    project.write("in/open.txt", "fine").chmod(0o644)
    project.write("in/own/a.txt", "fine").chmod(0o600)
    Path("in/own").chmod(0o700)
    manager = project.manager()
    usual = mode("hookwright.toml")
    run_files(manager, "in", output="out")
    run_files(manager, "in/own/a.txt", output="a.txt")
    run_files(manager, ["in/own/a.txt", "in/open.txt"], output="both.txt")
    assert list(map(mode, ["out/own/a.txt", "a.txt", "both.txt"])) == [0o600] * 3
    assert (mode("out/own"), mode("out/open.txt")) == (0o700, usual & 0o644)


def test_a_dash_is_stdout(project):
    assert project.cli("run", "-o", "-", input="fine").stdout == "fine"
    assert project.cli("run", "-o", "-", "--format", "json").returncode == 2
    assert not Path("-").exists()


def test_a_lone_header_is_not_called_nothing(project, secret):
    done = project.cli("run", project.write("a.csv", f"id,text\n1,{secret}\n"), "--field", "text")
    assert (done.returncode, done.stdout) == (1, "id,text\n")
    assert "No record was written." in done.stderr


def test_a_hang_up_leaves_no_draft(project):
    command = [*RUN, "--field", "text", "-o", "out.jsonl"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not list(Path().glob(".*.partial/draft")):
            time.sleep(0.01)
        process.stdin.write(RECORD.encode() * 20_000)  # More than a pipe holds, so it is at work.
        process.stdin.flush()
        process.send_signal(signal.SIGHUP)
        assert process.wait() == 129
    assert list(Path().iterdir()) == []


def test_closed_stdin_is_named(project):
    done = subprocess.run(RUN, capture_output=True, preexec_fn=lambda: os.close(0))
    assert done.returncode == 2
    assert b"Standard input is closed" in done.stderr
