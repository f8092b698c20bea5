"""`hookwright test`."""

from pathlib import Path
from typing import Any

import click

from hookwright.cli.common import Exit, emit, format_option, progress, say, with_manager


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
        show=lambda text: emit(text.removesuffix("\n")),
        progress=progress,
        **options,
    )
    if "terminal" not in reports:  # Another reporter may say nothing of them.
        for problem in run.problems:
            say(f"error: {problem}")
    if not run.complete:
        return Exit.INCOMPLETE
    return Exit.OK if run.passed else Exit.FAILED
