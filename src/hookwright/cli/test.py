"""`hookwright test`."""

from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hookwright.cli.common import (
    Command,
    Exit,
    emit_verbatim,
    format_option,
    progress,
    results,
    say,
    with_manager,
)
from hookwright.host.errors import ConfigError


def _clearing_reports(command: Command) -> Command:
    """`run_suite` does this too, but a fault in the config ends the command before that."""

    @wraps(command)
    def cleared(**options: Any) -> Any:
        from hookwright.config import Config, find_config, load_config
        from hookwright.suite.report_files import clear_reports

        file, config = options["config"], Config()
        with suppress(ConfigError):
            file = file or (None if options["no_config"] else find_config(Path()))
            config = load_config(file) if file else config
        named = [options[key] for key in ("agent", "evaluators", "storage")]
        clear_reports(options["reports"], named, options["suite"], config, file)
        return command(**options)

    return cleared


def _show(report: str) -> None:
    emit_verbatim(report.removesuffix("\n") + "\n" if results().isatty() else report)


@click.command("test")
@click.argument("suite", type=click.Path(path_type=Path))
@click.option(
    "--agent",
    metavar="NAME[:ARG]",
    help="python:FILE.py:FUNCTION, command:PROGRAM, model, or a plugin's adapter.",
)
@click.option(
    "--evaluator",
    "evaluators",
    metavar="NAME[:ARG]",
    multiple=True,
    help="Judge every case with this too. Repeatable.",
)
@click.option(
    "--report",
    "reports",
    metavar="NAME[:FILE]",
    multiple=True,
    help="terminal, json, junit, markdown, html, or a plugin's reporter. Repeatable.",
)
@click.option("--storage", metavar="WHERE", help="A .db file, a URL, or a plugin's storage.")
@click.option("--no-storage", is_flag=True, help="Store nothing.")
@click.option("--baseline", metavar="RUN", help="Compare with this run instead of the last.")
@click.option("--tag", "tags", multiple=True, help="Run only cases with this tag. Repeatable.")
@click.option("--concurrency", type=int, help="How many cases run at once.")
@click.option(
    "--timeout", "timeout_seconds", type=float, help="Seconds, unless a case sets its own."
)
@click.option("--redact/--no-redact", default=None, help="Redact what is stored and reported.")
@format_option
@_clearing_reports
@with_manager
def command(
    manager: Any,
    suite: Path,
    reports: tuple[str, ...],
    storage: str | None,
    no_storage: bool,
    as_json: bool,
    **options: Any,
) -> Exit:
    """Run the cases in SUITE, a YAML, JSON Lines or CSV file, against an agent."""
    from hookwright.suite import run_suite

    if storage and no_storage:
        raise click.UsageError("Give --storage or --no-storage, not both.")
    if as_json:
        reports += ("json",)
    elif all(report.partition(":")[2] for report in [*reports, *manager.config.suite.reports]):
        reports += ("terminal",)
    run = run_suite(
        suite,
        manager,
        reports=reports,
        storage=False if no_storage else storage,
        show=_show,
        progress=progress,
        **options,
    )
    if "terminal" not in reports:  # Another reporter may say nothing of them.
        for problem in run.problems:
            say(f"error: {problem}")
    if not run.complete:
        return Exit.INCOMPLETE
    return Exit.OK if run.passed else Exit.FAILED
