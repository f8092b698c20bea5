"""What a check is asked to do, and what it finds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field, computed_field

from hookwright.contracts.models import Model
from hookwright.host.host import Host
from hookwright.host.schema import Data
from hookwright.inspection.faults import Fault
from hookwright.inspection.offerings import Offering


@dataclass
class Job:
    make_host: Callable[[], Host]
    target: str | None = None  # None stands for everything configured.
    timeout: float | None = None  # For each step. None leaves it to the config.
    samples: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # Arguments, by hook.
    settings: dict[str, Any] | None = None  # For the target, in place of the config's.
    model: Model | None = None
    picklable: bool = True


class Checked(Data):
    name: str
    origin: str
    builtin: bool
    hooks: list[str] = Field(default_factory=list)
    contributes: list[Offering] = Field(default_factory=list)
    import_seconds: float | None = None  # None if the application had imported it already.
    imports: list[str] = Field(default_factory=list)  # Other packages that its import pulled in.
    notes: list[str] = Field(default_factory=list)
    problems: list[Fault] = Field(default_factory=list)


class Report(Data):
    """`notes` and `problems` hold those that belong to no one plugin."""

    version: Literal[1] = 1
    plugins: list[Checked] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    problems: list[Fault] = Field(default_factory=list)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not self.all_problems()

    def all_problems(self) -> list[tuple[str, Fault]]:
        """Each after its plugin's name, if it has one."""
        general = [("", fault) for fault in self.problems]
        return general + [(each.name, fault) for each in self.plugins for fault in each.problems]
