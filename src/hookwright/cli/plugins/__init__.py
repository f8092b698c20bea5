"""The `plugins` commands, for hookwright and for any application with a `Host`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

from hookwright.cli.common import Command, emit, exit_code_of, format_option, with_config
from hookwright.cli.plugins.commands import group_for
from hookwright.cli.plugins.new import new
from hookwright.host.errors import printable

if TYPE_CHECKING:
    from hookwright.config import Config
    from hookwright.host.host import Host


def plugins_command(
    make_host: Callable[[], Host], *, samples: Mapping[str, Mapping[str, Any]] | None = None
) -> click.Group:
    """A click group with `list`, `info` and `check` for an application's own host.

    `samples` gives, by hook, the arguments with which `check` calls it.
    """

    def mounted(body: Command) -> Command:
        @format_option
        @wraps(body)
        def run(as_json: bool, **options: Any) -> None:
            def answer() -> int:
                with redirect_stdout(sys.stderr):  # Plugins may print.
                    reply = body(make_host, **options)
                click.echo(printable(reply.render(as_json)))
                return int(reply.code)

            click.get_current_context().exit(exit_code_of(answer))

        return run

    return group_for(mounted, samples=samples or {}, picklable=False)


def _configured(body: Command) -> Command:
    @format_option
    @with_config
    @wraps(body)
    def run(config: Config, as_json: bool, **options: Any) -> int:
        from hookwright.manager import PluginManager

        reply = body(partial(PluginManager, config), **options)
        emit(reply.render(as_json))
        return int(reply.code)

    return run


command = group_for(_configured)
command.help = "List, inspect, check and create plugins."
command.add_command(new)
