"""Every example in the README and the manual runs, in a new folder for each page.

A fence with `title="path"` is written to that file. A page's other Python fences run in order,
as one script, and a `text` fence right after one is its output. In a `console` fence, each
`$ command` must print the lines below it, where `...` stands for anything.
`<!-- not run: reason -->` on the line before a fence leaves it out.
"""

import doctest
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(
    r'(?P<skip><!-- not run: .+ -->\n+)?^```(?P<language>\w*)(?: title="(?P<title>.+?)")?\n'
    r"(?P<body>(?s:.*?))^```$(?:\n+```text\n(?P<output>(?s:.*?))^```$)?",
    re.MULTILINE,
)
END = "\0end of example"
# Runs each Python example as it arrives, so that files and commands can come between them.
INTERPRETER = f"""
import json, sys, traceback
names, examples = vars(sys.modules["__main__"]), sys.stdin
for example in examples:
    try:
        exec(compile(json.loads(example), "example", "exec"), names)
    except BaseException:
        traceback.print_exc(file=sys.stdout)
        sys.exit(1)
    print({END!r}, flush=True)
"""


def assert_matches(expected, actual, source):
    def tidy(text):
        return "".join(f"{line.rstrip()}\n" for line in text.strip().splitlines())

    fits = doctest.OutputChecker().check_output(tidy(expected), tidy(actual), doctest.ELLIPSIS)
    assert fits or expected.strip() == "...", f"{source}\nexpected:\n{expected}\nprinted:\n{actual}"


def run_console(body, folder, env):
    for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
        command, expected = re.match(r"((?:.*\\\n)*.*)\n((?s:.*))", step).groups()
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        assert_matches(expected, done.stdout, f"$ {command}")


def run_python(python, body):
    print(json.dumps(body), file=python.stdin, flush=True)
    printed = ""
    for line in python.stdout:
        if END in line:
            return printed + line.partition(END)[0]
        printed += line
    pytest.fail(f"{body}\n{printed}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", INTERPRETER], cwd=tmp_path, env=env, **pipes
    ) as python:
        for fence in FENCE.finditer(page.read_text(encoding="utf-8")):
            if fence["skip"]:
                continue
            if fence["title"]:
                (tmp_path / fence["title"]).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / fence["title"]).write_text(fence["body"], encoding="utf-8")
            elif fence["language"] == "console":
                run_console(fence["body"], tmp_path, env)
            elif fence["language"] == "python":
                printed = run_python(python, fence["body"])
                if fence["output"]:
                    assert_matches(fence["output"], printed, fence["body"])
    assert python.returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
