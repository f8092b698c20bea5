"""`hookwright improve`."""

from __future__ import annotations

import sys
from difflib import unified_diff
from pathlib import Path

import click
from pydantic_core import to_jsonable_python

from hookwright.cli.common import (
    Exit,
    emit_json,
    emit_verbatim,
    format_option,
    results,
    say,
    with_manager,
)
from hookwright.contracts.review import TextResult
from hookwright.host.errors import InputError
from hookwright.manager import PluginManager
from hookwright.records import BOM, decode, read_text
from hookwright.review import Review, improve

_EXITS = {"approved": Exit.OK, "max_iterations": Exit.FAILED, "time_limit": Exit.FAILED}


@click.command()
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--max-iterations", type=click.IntRange(0), default=3, show_default=True, help="Most rewrites."
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    default=300,
    show_default=True,
    help="Seconds for all rounds.",
)
@format_option
@with_manager
def command(
    manager: PluginManager, file: Path, max_iterations: int, time_limit: float, as_json: bool
) -> Exit:
    """Have the model rewrite the text in FILE (- for stdin) until the plugins approve it.

    The last validated draft goes to stdout, and each round's diff and problems to stderr.
    FILE is not changed.
    """
    import asyncio

    if str(file) == "-":
        text = decode(sys.stdin.buffer.read(), "stdin").removeprefix(BOM)
    else:
        text = read_text(file)
    # The line end that closes a file is no part of its text, and no draft has one.
    drafts = [text.rstrip("\r\n")]
    if not text.strip():
        raise InputError(f"{file}: there is no text to improve.")

    def show(iteration: int, draft: str, verdicts: Review) -> None:
        if iteration:
            names = f"draft {iteration - 1}", f"draft {iteration}"
            diff = unified_diff(drafts[-1].splitlines(), draft.splitlines(), *names, lineterm="")
            say("\n".join(diff) or "The rewrite changed nothing.")
            drafts.append(draft)
        say(f"draft {iteration}: {'approved' if verdicts.approved else 'not approved'}")
        for problem in verdicts.problems:
            say(f"  {problem}")

    def write(result: TextResult) -> None:
        if as_json:
            emit_json(_history(result))
        elif result.iteration or results().isatty():
            emit_verbatim(f"{result.final_text}\n")
        else:
            emit_verbatim(text)
        for failure in result.metadata["failures"]:
            say(f"error: {failure}")
        say(f"Stopped: {result.metadata['stop_reason']}. The result is draft {result.iteration}.")

    result = asyncio.run(
        improve(
            manager,
            drafts[0],
            max_iterations=max_iterations,
            time_limit=time_limit,
            on_round=show,
            on_interrupt=write,
        )
    )
    write(result)
    return _EXITS.get(result.metadata["stop_reason"], Exit.INCOMPLETE)


def _history(result: TextResult) -> dict[str, object]:
    for verdicts in (result.validations, result.critiques):
        for verdict in verdicts:
            verdict.metadata = {str(key): _plain(value) for key, value in verdict.metadata.items()}
    return {"version": 1, **result.model_dump()}


def _plain(value: object) -> object:
    """Whatever a plugin put in its metadata, as something that JSON can hold."""
    try:
        return to_jsonable_python(value, fallback=str, inf_nan_mode="strings")
    except (ValueError, TypeError):
        return ascii(value)
