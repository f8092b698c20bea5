"""`hookwright run`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import TYPE_CHECKING

import click

from hookwright.cli.common import Exit, format_option, progress, results, with_manager
from hookwright.host.errors import InputError

if TYPE_CHECKING:
    from hookwright.manager import PluginManager

_STEPS = 1000


@click.command("run")
@click.argument("files", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option("--check", is_flag=True, help="Write no text, and exit 1 if any would change.")
@click.option(
    "--field",
    "fields",
    metavar="NAME",
    multiple=True,
    help="Check this field of each record in a table. May be repeated.",
)
@click.option("--output", "-o", metavar="PATH", help="Write to a file or folder, not to stdout.")
@click.option("--workers", type=click.IntRange(1, 256), default=1, help="Processes to use.")
@click.option("--scheduler", metavar="ADDRESS", help="Use the workers of a Dask scheduler.")
@format_option
@with_manager
def command(
    manager: PluginManager,
    files: tuple[str, ...],
    check: bool,
    fields: tuple[str, ...],
    output: str | None,
    workers: int,
    scheduler: str | None,
    as_json: bool,
) -> Exit:
    """Put FILES, folders or stdin through detectors, policy, validators and critics.

    The safe text goes to stdout, and the report to stderr. Nothing is written for a text that is
    blocked, fails a validator, or could not be checked in full. With --format json, stdout holds
    the report instead. Tables are JSON Lines, CSV, TSV or Parquet.
    """
    from hookwright.cli.run_report import JsonReport, TerminalReport, exit_code
    from hookwright.pipeline import run_files

    if check and output is not None:
        raise click.UsageError("--check writes no text, so it takes no --output.")
    if output == "-":
        if as_json:
            raise click.UsageError("With --format json, stdout holds the report. Name a file.")
        output = None
    if not files and sys.stdin and sys.stdin.isatty():
        raise click.UsageError("Name a file, or pipe text in. To type it, name `-`.")
    stdout = None if check or as_json else results()
    tables = bool(fields)
    reporter = JsonReport(check=check) if as_json else TerminalReport(tables=tables, check=check)
    try:
        with _progress(shown=output is not None or not (stdout and stdout.isatty())) as on_progress:
            report = run_files(
                manager,
                files or "-",
                field=fields,
                output=stdout if output is None else output,
                workers=workers,
                scheduler=scheduler,
                on_item=reporter.add,
                # Listed, the redactions in a data set would bury what was withheld.
                withheld_only=tables and not (check or as_json),
                on_progress=on_progress,
            )
    except BrokenPipeError:
        raise
    except OSError as error:  # such as a full disk
        raise InputError(f"The run stopped: {error}") from None
    reporter.finish(report, output)
    return exit_code(report, check)


@contextmanager
def _progress(*, shown: bool) -> Iterator[Callable[[float], None] | None]:
    """A bar that appears only once a run proves long: drawing one costs a short run dearly."""
    if not shown:  # It would mix with text on the same terminal.
        yield None
        return
    with ExitStack() as stack:
        advance: Callable[[int], None] | None = None
        due, steps = monotonic() + 0.5, 0

        def update(share: float) -> None:
            nonlocal advance, steps
            if monotonic() > due:
                advance = advance or stack.enter_context(progress(_STEPS, "Checking"))
                advance(int(share * _STEPS) - steps)
                steps = int(share * _STEPS)

        yield update
