"""`list`, `info` and `check`. Each imports what it needs, so that `--help` stays quick."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from hookwright.cli.common import Command, Exit
from hookwright.host.errors import PluginCleanupError, warn

if TYPE_CHECKING:
    from hookwright.host.host import Host
    from hookwright.host.schema import Data


class Reply(NamedTuple):
    data: Data
    lines: Iterable[str]
    code: Exit = Exit.OK

    def render(self, as_json: bool) -> str:
        if as_json:
            return json.dumps(self.data.model_dump(mode="json"), indent=2)
        return "\n".join(self.lines)


def group_for(hosted: Callable[[Command], Command], **job: Any) -> click.Group:
    """`hosted` gives a command its first argument, and prints the `Reply` that it returns.

    `job` holds further fields for the `Job` of a check.
    """
    group = click.Group("plugins", help="List, inspect and check plugins.")

    @group.command("list")
    @hosted
    def list_(make_host: Callable[[], Host]) -> Reply:
        """Show each plugin's status, hooks and origin, and the call order."""
        from hookwright.cli.plugins.views import list_view
        from hookwright.inspection.survey import survey

        with _closing(make_host()) as host:
            found = survey(host)
        return Reply(found, list_view(found))

    @group.command()
    @click.argument("name")
    @hosted
    def info(make_host: Callable[[], Host], name: str) -> Reply:
        """Show one plugin's metadata, settings and contributions."""
        from hookwright.cli.plugins.views import info_view
        from hookwright.inspection.survey import details

        with _closing(make_host()) as host:
            found = details(host, name)
        return Reply(found, info_view(found))

    @group.command()
    @click.argument("target", required=False)
    @click.option(
        "--timeout",
        type=click.FloatRange(0, 86_400, min_open=True),
        metavar="SECONDS",
        help="The deadline for each step. By default, the config's `timeout`.",
    )
    @hosted
    def check(make_host: Callable[[], Host], target: str | None, timeout: float | None) -> Reply:
        """Try plugins on sample input, in a subprocess. Exits 1 on any problem.

        TARGET is a project folder, a plugin file or a folder of them, a reference such as
        pkg.mod:Class, or a plugin's name. Without it, everything configured is checked.
        """
        from hookwright.cli.plugins.check_view import check_view
        from hookwright.inspection import checking

        if timeout and math.isnan(timeout):  # It passes any range.
            raise click.BadParameter("nan is no number of seconds.", param_hint="--timeout")
        report = checking.check(checking.Job(make_host, target or None, timeout, **job))
        return Reply(report, check_view(report), Exit.OK if report.passed else Exit.FAILED)

    return group


@contextmanager
def _closing(host: Host) -> Iterator[Host]:
    """A plugin that fails to clean up must not cost the report."""
    try:
        yield host
    finally:
        try:
            host.close()
        except PluginCleanupError as error:
            warn(error)
