"""The command line. A command's module is imported only when that command runs."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from hookwright import __version__

_COMMANDS = {
    "run": "Put text through detectors, policy, validators and critics.",
    "tag": "Generate responses and tag them, or tag saved ones.",
    "improve": "Critique and rewrite a text until it passes.",
    "test": "Run a suite of test cases against an agent.",
    "recommend": "Suggest changes to the config, from the audit log.",
    "plugins": "List, inspect, check and create plugins.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> NoReturn:
        from hookwright.cli.common import exit_code_of

        ctx.exit(exit_code_of(lambda: super(_Commands, self).invoke(ctx)))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="hookwright %(version)s")
def hookwright() -> None:
    """Run text, models and agents through plugins.

    Exit codes: 0 fine; 1 blocked or failed; 2 usage or config error; 3 a plugin failed.
    """


def main() -> None:
    # pydantic's own scan of installed packages costs time, and breaks on a malformed one.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Start-up makes many objects and little garbage, and the exit frees all memory anyway.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # With the default handler, asyncio defers the first Ctrl-C until a blocking plugin returns.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, _interrupt)  # Unless `nohup` has turned it off.
    hookwright(prog_name="hookwright", args=sys.argv[1:])


def _interrupt(number: int, frame: object) -> NoReturn:
    raise KeyboardInterrupt(number)
