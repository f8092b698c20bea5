"""The host's record of one plugin, from discovery to cleanup."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from hookwright.host.candidates import Candidate
from hookwright.host.description import Description, Implementation
from hookwright.host.errors import PluginError, warn
from hookwright.host.lifecycle import PluginStatus
from hookwright.host.metadata import Metadata, canonical
from hookwright.host.problems import Problem, diagnose, report


class Source(Protocol):
    """Where plugins are imported: this process or a worker. Closed after its last plugin."""

    def describe(self, candidate: Candidate) -> list[Description]: ...
    def close(self) -> None: ...


@dataclass(slots=True)
class Usage:
    calls: int = 0
    failures: int = 0
    seconds: float = 0.0

    def add(self, seconds: float) -> None:
        self.calls += 1
        self.seconds += seconds


@dataclass(eq=False, repr=False)
class Plugin:
    name: str
    candidate: Candidate
    description: Description | None = None
    source: Source | None = None
    optional: bool = False
    isolated: bool = False
    # The hooks that it implements or, if it failed, may have implemented. None stands for all.
    hooks: frozenset[str] | None = None
    load_error: PluginError | None = None
    started: bool = False
    loading: bool = False
    skipped: str = ""  # Why it is left out, when that is no failure.
    successors: list[Plugin] | None = None  # The plugins that importing this record gave.
    settings: dict[str, Any] | None = None  # Given in code, in place of the config's.
    secrets: set[str] = field(default_factory=set)
    finalizers: list[Callable[[], object]] = field(default_factory=list)  # Run before its cleanup.
    usage: Usage = field(default_factory=Usage)
    _warned: set[tuple[str, type]] = field(default_factory=set)

    def __repr__(self) -> str:
        return f"<Plugin {self.name}: {self.status}>"

    @property
    def status(self) -> PluginStatus:
        if self.load_error:
            return PluginStatus.ERROR
        if self.skipped:
            return PluginStatus.DISABLED
        if self.description:
            return self.description.lifecycle.status
        return PluginStatus.LOADING if self.loading else PluginStatus.UNKNOWN

    @property
    def error(self) -> PluginError | None:
        return self.load_error or (self.description.lifecycle.error if self.description else None)

    @property
    def pending(self) -> bool:
        """It has yet to be started, and nothing speaks against that."""
        return not (self.started or self.loading or self.load_error or self.skipped)

    @property
    def is_working(self) -> bool:
        """It is imported, and neither failed nor skipped."""
        return self.description is not None and not (self.load_error or self.skipped)

    @property
    def names(self) -> set[str]:
        return {canonical(self.name), *self.candidate.names}

    @property
    def metadata(self) -> Metadata:
        return self.description.metadata if self.description else Metadata(name=self.name)

    @property
    def version(self) -> str:
        return self.metadata.version or self.candidate.version

    @property
    def instance(self) -> Any:
        return self.description.instance if self.description else None

    @property
    def implementations(self) -> list[Implementation]:
        return self.description.implementations if self.description else []

    @property
    def builtin(self) -> bool:
        return self.candidate.kind == "built-in"

    @property
    def origin(self) -> str:
        return self.candidate.origin

    @property
    def file_path(self) -> Path | None:
        """The plugin's file, which for an installed plugin is known once it is imported."""
        file = self.description.file if self.description else ""
        return self.candidate.path or (Path(file) if file else None)

    def may_implement(self, hook: str) -> bool:
        return not self.skipped and (self.hooks is None or hook in self.hooks)

    def report(self, problems: Sequence[Problem]) -> PluginError:
        return report(
            self.name,
            problems,
            location=self.candidate.reference,
            distribution=self.candidate.package,
            secrets=self.secrets.union(
                self.description.lifecycle.secrets if self.description else ()
            ),
        )

    def blame(
        self, error: BaseException, during: str, *, quote: bool = True, place: str = ""
    ) -> PluginError:
        """Count a failure in this plugin's code, and word it with place, cause and fix.

        Without `quote`, the exception's own text is left out, as it may hold users' data.
        """
        self.usage.failures += 1
        failure = self.report([diagnose(error, f"`{during}`", place=place, quote=quote)])
        failure.__cause__ = error if quote else None
        if self.optional:
            self.warn_once(failure, (during, type(error)))
        return failure

    def warn_once(self, failure: PluginError, kind: tuple[str, type]) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            warn(failure)

    def health(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "version": self.version,
            "status": self.status.value,
            "calls": self.usage.calls,
            "failures": self.usage.failures,
            "seconds": self.usage.seconds,
            "error": str(self.error) if self.error else None,
        }
