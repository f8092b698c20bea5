"""The subprocess's side of the deadline: it announces each step before it takes it."""

from __future__ import annotations

import faulthandler
from collections.abc import Mapping
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from hookwright.host.problems import Breach
from hookwright.inspection.faults import Fault

PATIENT_SECONDS = 60.0  # For steps in which no outside plugin should be running.


class Step(NamedTuple):
    subject: str
    during: str
    seconds: float


class Fatal(Breach):
    """This step ended an earlier attempt, and is not taken again."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.cause, fault.fix)
        self.worker_place = fault.place


class Watch:
    def __init__(self, parent: Connection, stacks: Path, fatal: Mapping[Step, Fault]) -> None:
        self._parent = parent
        self._fatal = fatal
        self._stacks = stacks.open("w")
        faulthandler.enable(self._stacks, all_threads=False)

    def begin(self, step: Step) -> None:
        if step in self._fatal:
            raise Fatal(self._fatal[step])
        self._parent.send(step)
        # A thread in C, so it fires even if the plugin holds the GIL, or the parent is gone.
        faulthandler.dump_traceback_later(step.seconds, file=self._stacks, exit=True)
