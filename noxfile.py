"""`nox` runs the checks that need no service. `nox -l` lists the others."""

import shutil
import subprocess
from pathlib import Path

import nox

nox.options.sessions = ["lint", "types", "layers", "docs", "tests"]
nox.options.error_on_missing_interpreters = True

PROJECT = nox.project.load_toml("pyproject.toml")
QUIET = {"DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "LANGSMITH_TRACING": "false"}


def group(*names):
    return nox.project.dependency_groups(PROJECT, *names)


def oldest_and_newest():
    """Of the Pythons on the path that start; a version manager's shims may not."""
    versions = [f"3.{minor}" for minor in range(11, 25)]
    found = [
        version
        for version in versions
        if (program := shutil.which(f"python{version}"))
        and subprocess.run([program, "-V"], capture_output=True).returncode == 0
    ]
    return sorted({*found[:1], *found[-1:]}) or [None]


PYTHONS = oldest_and_newest()
NEWEST = PYTHONS[-1]


@nox.session
def lint(session):
    """Style and common mistakes, in all code."""
    session.install("ruff")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")


@nox.session
def types(session):
    """mypy --strict on the source."""
    session.install(".[openai]", *group("types"))
    session.run("mypy", "--strict", "src", "plugins_builtin")


@nox.session
def layers(session):
    """Each layer imports only those below it."""
    session.install("import-linter")
    session.install("--no-deps", "-e", ".")
    session.run("lint-imports", "--no-cache")


@nox.session
def docs(session):
    """Build the manual into site/."""
    session.install("mkdocs<2", "pygments", "pymdown-extensions")
    session.run("mkdocs", "build", "--strict", "--config-file", ".ci/mkdocs.yml")
    for page in Path("site").rglob("*.html"):
        if "```" in page.read_text(encoding="utf-8"):
            session.error(f"{page}: a code fence was not understood.")


@nox.session(python=PYTHONS)
def tests(session):
    """All tests that need no model and no database server."""
    session.install(".[dask,parquet]", *group("test"))
    session.run("pytest", "-q", "-n", "auto", *session.posargs, env=QUIET)


@nox.session
def postgres(session):
    """The storage tests on a throwaway server. Needs PostgreSQL's programs."""
    session.install(".[postgres]", *group("test"))
    session.run("pytest", "-q", "-m", "postgres", "tests/suite", *session.posargs, env=QUIET)


@nox.session
def models(session):
    """Both model providers on a real small model, which is downloaded."""
    session.install(".[transformers]", *group("test", "models"))
    folders = ["tests/models", "tests/suite"]
    session.run("pytest", "-q", "-m", "models", *folders, *session.posargs, env=QUIET)


@nox.session
@nox.parametrize(
    ("python", "name", "needs"),
    [
        nox.param(NEWEST, "host", ["apluggy", "stevedore"], id="host"),
        nox.param(NEWEST, "guardrail", ["datafog[rust]"], id="guardrail"),
        nox.param(NEWEST, "accuracy", ["presidio-analyzer"], id="accuracy"),
        nox.param(NEWEST, "suite", [], id="suite"),
        nox.param(NEWEST, "bulk", [], id="bulk"),
        nox.param(None, "tagging", group("models"), id="tagging"),
    ],
)
def bench(session, name, needs):
    """Us and each peer, side by side."""
    session.install(".", *needs)
    # Users' Pythons keep compiled modules, so start-up is timed with them.
    env = QUIET | {"PYTHONDONTWRITEBYTECODE": None}
    session.run("python", f"tests/benchmarks/bench_{name}.py", env=env)
