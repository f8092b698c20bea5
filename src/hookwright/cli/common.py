"""What the commands share: options, the manager, the two output streams and exit codes."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache, wraps
from pathlib import Path
from typing import Any, BinaryIO

import click

from hookwright.host.errors import ConfigError, InputError, PluginError, printable

Command = Callable[..., Any]


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3


def exit_code_of(command: Callable[[], int | None]) -> int:
    try:
        return int(command() or Exit.OK)
    except (ConfigError, InputError) as error:
        say(f"error: {error}")
        return Exit.USAGE
    except PluginError as error:
        say(f"error: {error}")
        return Exit.INCOMPLETE
    except KeyboardInterrupt as interrupt:
        say("interrupted")
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except BrokenPipeError:  # The reader has seen enough.
        _drop_unwritten()
        return 141
    except OSError as error:  # Such as a full disk.
        _drop_unwritten()
        say(f"error: {error}")
        return Exit.USAGE
    except (click.ClickException, click.Abort, click.exceptions.Exit):
        raise
    except BaseException as error:  # Such as `sys.exit()` in a task that a plugin started.
        from traceback import format_tb

        # Exit code 0 or 1 would read as a verdict. The message is left out, as it may quote text.
        say(f"{''.join(format_tb(error.__traceback__))}error: stopped by {type(error).__name__}.")
        return Exit.INCOMPLETE


def _drop_unwritten() -> None:
    """Or else Python would try again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), results().fileno())


def format_option(command: Command) -> Command:
    return click.option(
        "--format",
        "as_json",
        type=click.Choice(["text", "json"], case_sensitive=False),
        default="text",
        callback=lambda context, option, value: value == "json",
        help="The form of the report.",
    )(command)


def with_config(command: Command) -> Command:
    @click.option("--config", type=click.Path(path_type=Path), help="A TOML or YAML config.")
    @click.option("--no-config", is_flag=True, help="Use no config from the working directory.")
    @wraps(command)
    def configured(*args: Any, config: Path | None, no_config: bool, **options: Any) -> Any:
        from hookwright.config import Config, find_config, load_config

        if config and no_config:
            raise click.UsageError("Give --config or --no-config, not both.")
        results()  # Before any plugin can print.
        path = config or (None if no_config else find_config(Path()))
        return command(load_config(path) if path else Config(), *args, **options)

    return configured


def with_manager(command: Command) -> Command:
    @wraps(command)
    def managed(config: Any, *args: Any, **options: Any) -> Any:
        from hookwright.manager import PluginManager

        here = Path.cwd()
        with PluginManager(config) as manager:
            os.chdir(here)  # A plugin may have moved, and the arguments are relative to here.
            return command(manager, *args, **options)

    return with_config(managed)


@cache
def results() -> BinaryIO:
    """The real stdout. From now on, whatever else is printed goes to stderr, even from C."""
    sys.stdout.flush()
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return stream


def emit(text: str) -> None:
    results().write(f"{printable(text)}\n".encode())
    results().flush()


def emit_verbatim(text: str) -> None:
    """Byte for byte to a file or pipe. Only a terminal has control characters spelled out."""
    shown = printable(text.replace("\r\n", "\n")) if results().isatty() else text
    results().write(shown.encode(errors="backslashreplace"))
    results().flush()


def emit_json(data: object) -> None:
    emit(json.dumps(data, indent=2, default=str))


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def progress(total: int | None, label: str) -> Iterator[Callable[[int], None]]:
    """Gives a function that advances a bar, which is drawn only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda steps=1: None  # type: ignore[misc]
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps=1: bar.advance(task, steps)  # type: ignore[misc]
