"""`hookwright improve`."""

from __future__ import annotations

import sys
from difflib import unified_diff
from pathlib import Path

import click

from hookwright.cli.common import Exit, emit, emit_json, format_option, say, with_manager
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
    drafts = [text.replace("\r\n", "\n").rstrip("\n")]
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

    result = asyncio.run(
        improve(
            manager, drafts[0], max_iterations=max_iterations, time_limit=time_limit, on_round=show
        )
    )
    reason = result.metadata["stop_reason"]
    if as_json:
        emit_json({"version": 1, **result.model_dump()})
    else:
        emit(result.final_text)
    for failure in result.metadata["failures"]:
        say(f"error: {failure}")
    say(f"Stopped: {reason}. The result is draft {result.iteration}.")
    return _EXITS.get(reason, Exit.INCOMPLETE)
