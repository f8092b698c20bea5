"""A candidate is a place where plugins may be. Finding one imports nothing."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hookwright.host.metadata import canonical
from hookwright.host.problems import Problem, shorten

if TYPE_CHECKING:
    from importlib_metadata import Distribution


@dataclass
class Candidate:
    name: str
    kind: Literal["built-in", "entry point", "file", "reference", "object"]
    module: str = ""  # A dotted name, or the absolute path of a file.
    attribute: str = ""
    hooks: frozenset[str] | None = None  # If known, the import waits for a call of one of them.
    renamed: bool = False  # The user chose the name, so it beats the plugin's own.
    may_be_empty: bool = False  # A pattern matched it, and it may be only a helper.
    aliases: set[str] = field(default_factory=set)
    neighbours: frozenset[str] = frozenset()  # All the files that were found along with it.
    distribution: Distribution | None = None
    problem: Problem | None = None

    @property
    def reference(self) -> str:
        return f"{self.module}:{self.attribute}" if self.attribute else self.module

    @property
    def path(self) -> Path | None:
        return Path(self.module) if self.module.lower().endswith(".py") else None

    @property
    def names(self) -> set[str]:
        """All that a config may call it before it is imported."""
        others = () if self.renamed else (self.reference, *self.aliases)
        return {canonical(name) for name in (self.name, *others)}

    @property
    def version(self) -> str:
        return self.package.partition(" ")[2]

    @cached_property
    def package(self) -> str:
        """The distribution's name and version, or its folder if its METADATA is unreadable."""
        if self.distribution is None:
            return ""
        try:
            return f"{self.distribution.name} {self.distribution.version}"
        except (OSError, ValueError, KeyError, TypeError, ImportError):
            return Path(str(self.distribution)).name

    @property
    def origin(self) -> str:
        where = f"{self.kind} {shorten(self.reference)}".strip()
        return f"{where} in {self.package}" if self.package else where
