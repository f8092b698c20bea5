import os
import re
from pathlib import Path

import click
import pytest

from hookwright.cli import hookwright
from hookwright.cli.plugins.new import KINDS
from test_docs import FENCE, run_console

DOCS = Path(__file__).parents[2] / "docs"


def test_the_tutorial_ends_with_an_installed_plugin(venv, tmp_path):
    """Every step after the first, which `venv` has taken."""
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST", "PYTHON"))}
    env["PATH"] = f"{venv.bin}{os.pathsep}{env['PATH']}"
    try:
        for fence in FENCE.finditer((DOCS / "tutorial.md").read_text(encoding="utf-8")):
            if fence["title"]:
                assert (tmp_path / fence["title"]).exists()
                (tmp_path / fence["title"]).write_text(fence["body"], encoding="utf-8")
            elif fence["language"] == "console":
                run_console(fence["body"], tmp_path, env)
    finally:
        removal = venv.run("pip", "uninstall", "--yes", "acme-orders")
    assert "Successfully uninstalled" in removal.stdout


@pytest.mark.parametrize("name", hookwright.list_commands(None))
def test_the_reference_lists_each_commands_options(name):
    command = hookwright.get_command(None, name)
    children = getattr(command, "commands", {})
    sections = dict(re.findall(r"^## `(.+?)`\n((?s:.*?))(?=^## |\Z)", page("commands"), re.M))
    for title, each in {f"{name} {k}": v for k, v in children.items()}.items() or [(name, command)]:
        options = {max(p.opts, key=len) for p in each.params if isinstance(p, click.Option)}
        own = options - {"--config", "--no-config", "--format"}
        assert [option for option in own if option not in sections[title]] == []


def test_the_guide_lists_each_kind():
    assert [kind for kind in KINDS if f"| `{kind}` |" not in page("writing-plugins")] == []


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")
