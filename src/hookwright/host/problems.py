"""A problem has a place, a cause and a fix. This module finds them in exceptions."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from traceback import walk_tb
from typing import Any

from hookwright.host.errors import PluginError, PluginRegistrationError
from hookwright.host.secrets import masked

GRACE_SECONDS = 1.0  # How long a cancelled plugin may take to unwind.
_HOST_PACKAGES = {"hookwright", "pluggy", "pydantic", *sys.stdlib_module_names}


@dataclass(frozen=True)
class Problem:
    cause: str
    fix: str = ""
    place: str = ""
    kind: type[PluginError] = PluginRegistrationError


class Breach(Exception):
    """Raised by the host on a plugin's behalf, when it already knows the cause and the fix."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}".strip()


def overdue(seconds: float) -> Breach:
    fix = "Make it faster, or raise `timeout` in the config."
    return Breach(f"timed out: it gave no answer within {seconds:g} s.", fix)


def diagnose(
    error: BaseException,
    during: str,
    kind: type[PluginError] = PluginError,
    *,
    place: str = "",
    quote: bool = True,
) -> Problem:
    """Say what a plugin's exception means. `place` serves when the traceback names none."""
    place = raised_at(error) or place
    if isinstance(error, Breach):
        return Problem(f"{during} {error.cause}", error.fix, place, kind)
    if isinstance(error, SystemExit):
        code = repr(error.code) if quote or isinstance(error.code, int) else ""
        fix = "Raise an exception instead: a plugin must not end its host."
        return Problem(f"{during} called sys.exit({code}) (SystemExit).", fix, place, kind)
    text = ""
    with suppress(Exception):  # Its `__str__` may be broken too.
        text = (error.msg if isinstance(error, SyntaxError) else str(error)) if quote else ""
    cause = f"{during} raised {type(error).__name__}" + (f": {text}" if text else ".")
    return Problem(cause, _fix_for(error, place), place, kind)


def _fix_for(error: BaseException, place: str) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        if place and (Path(place).parent / f"{error.name}.py").is_file():
            return f"To use the file beside it, write `from . import {error.name}`."
        return f"Install the package that provides `{error.name}`."
    return "Mend the plugin, or list it under `disable` or `optional` in the config."


def raised_at(error: BaseException) -> str:
    """The plugin's own last line in a traceback, rather than a line of a library that it called."""
    if place := getattr(error, "worker_place", ""):
        return str(place)
    if isinstance(error, SyntaxError) and error.filename and not error.filename.startswith("<"):
        return f"{error.filename}:{error.lineno}"
    place, owner = "", None
    for frame, line in walk_tb(error.__traceback__):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in _HOST_PACKAGES and owner in (None, package):
            place, owner = f"{frame.f_code.co_filename}:{line}", package
    return place


def defined_at(function: Any) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else ""


def shorten(place: str) -> str:
    """Make a path relative when it lies under the working directory."""
    path, here = Path(place), Path.cwd()
    return str(path.relative_to(here)) if path.is_relative_to(here) else place


def report(
    plugin: str,
    problems: Sequence[Problem],
    *,
    location: str = "",
    distribution: str = "",
    secrets: Collection[str] = (),
) -> PluginError:
    """One error for all of a plugin's problems, of the first problem's kind."""
    lines, scrubbed = [], []
    for problem in problems:
        cause, fix = masked([problem.cause, problem.fix], secrets)
        scrubbed.append(Problem(cause, fix, problem.place, problem.kind))
        where = ", ".join(filter(None, [shorten(problem.place or location), distribution]))
        lines.append(f"{plugin} ({where}): {cause}" if where else f"{plugin}: {cause}")
        if fix:
            lines.append(f"  {fix}")
    error = problems[0].kind("\n".join(lines))
    error.plugin, error.problems = plugin, scrubbed
    return error
