"""Runs the examination in a subprocess, and again without each step that it did not survive."""

from __future__ import annotations

import multiprocessing
import os
import re
import signal
import sys
import sysconfig
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from hookwright.host.errors import ConfigError, InputError
from hookwright.host.problems import shorten
from hookwright.host.processes import ending
from hookwright.inspection.checking.examination import examine
from hookwright.inspection.checking.job import Job, Report
from hookwright.inspection.checking.watch import PATIENT_SECONDS, Step, Watch
from hookwright.inspection.faults import Fault

_STARTING = Step("", "starting the check", PATIENT_SECONDS)
_GRACE_SECONDS = 5  # The subprocess keeps its own deadline, unless a plugin has cancelled that.
_FRAME = re.compile(r'File "(.+)", line (\d+)')


def check(job: Job) -> Report:
    """Raises ConfigError or InputError if the config or the target is at fault."""
    fatal: dict[Step, Fault] = {}
    while True:
        with TemporaryDirectory(prefix="hookwright-check-") as scratch:
            report, step, fault = _attempt(job, Path(scratch), fatal)
        if report is None and fault and step.subject:
            fatal[step] = fault
            continue
        report = report or Report()
        if fault:
            fault.cause = f"{step.during} {fault.cause}"
            report.problems.append(fault)
        return report


def _attempt(
    job: Job, scratch: Path, fatal: dict[Step, Fault]
) -> tuple[Report | None, Step, Fault | None]:
    """The report if it came to one, the last step, and what went wrong in that."""
    # A new interpreter shows what an import really costs, but only a fork can inherit a lambda.
    forks = not job.picklable and hasattr(os, "fork")
    context: Any = multiprocessing.get_context("fork" if forks else "spawn")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(job, writer, scratch, fatal))
    child.start()
    writer.close()
    report, step, began = None, _STARTING, monotonic()
    try:
        with suppress(EOFError):
            while monotonic() < began + step.seconds + _GRACE_SECONDS:
                is_alive = child.is_alive()
                if not reader.poll(0.1):
                    if is_alive:
                        continue
                    break
                message = reader.recv()
                if isinstance(message, Exception):
                    raise message
                if isinstance(message, Report):
                    report = message
                else:
                    step, began = message, monotonic()
        while child.is_alive() and monotonic() < began + step.seconds + _GRACE_SECONDS:
            child.join(0.1)
        code = child.exitcode
    finally:
        with suppress(OSError, AttributeError):  # What plugins started too, where there are groups.
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.join()
        reader.close()
    return report, step, None if report and code == 0 else _death(step, code, scratch / "stacks")


def _serve(job: Job, parent: Connection, scratch: Path, fatal: dict[Step, Fault]) -> None:
    if hasattr(os, "setsid"):
        os.setsid()
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    try:
        parent.send(examine(job, Watch(parent, scratch / "stacks", fatal), scratch))
    except (ConfigError, InputError) as error:
        parent.send(type(error)(str(error)))


def _death(step: Step, code: int | None, stacks_file: Path) -> Fault:
    stacks = stacks_file.read_text(errors="replace") if stacks_file.exists() else ""
    place = shorten(_plugin_line(stacks))
    if code is None or stacks.startswith("Timeout"):
        cause = f"timed out: it was stopped at the deadline of {step.seconds:g} s."
        return Fault(place=place, cause=cause, fix="Mend the hang, or raise `--timeout`.")
    fix = "Mend the crash, or raise an exception instead: a plugin must not end its host."
    return Fault(place=place, cause=f"ended the process with {ending(code)}.", fix=fix)


def _plugin_line(stacks: str) -> str:
    """In faulthandler's dump, the last line of the file that the host had called into."""
    host, library = str(Path(__file__).parents[2]) + os.sep, sysconfig.get_path("stdlib")
    for stack in reversed(stacks.split("\n\n")):  # The main thread comes last.
        frames = []
        for file, line in _FRAME.findall(stack):
            if file.startswith(host):
                break
            if "-packages" in file or not file.startswith((library, "<")):
                frames.append((file, line))
        if frames:
            return next(f"{file}:{line}" for file, line in frames if file == frames[-1][0])
    return ""
