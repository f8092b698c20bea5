"""The one record that a plugin of any style is converted into."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from hookwright.host.lifecycle import Lifecycle
from hookwright.host.metadata import Metadata
from hookwright.host.problems import Problem, defined_at
from hookwright.host.returns import is_async


@dataclass
class Implementation:
    """A plugin's function for one hook, with what its signature says as plain data."""

    hook: str
    function: Callable[..., Any]
    options: Mapping[str, Any]
    place: str
    kind: Literal["plain", "async", "generator", "async generator"]
    positional: tuple[str, ...]
    keywords: tuple[str, ...]
    optional: tuple[str, ...]
    takes_any: bool
    probed: bool = False  # Called once at start, so that a wrong return fails the load.

    @classmethod
    def of(
        cls, hook: str, function: Callable[..., Any], options: Mapping[str, Any] | None = None
    ) -> Implementation:
        parameters = inspect.signature(function).parameters.values()
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        required = [p for p in named if p.default is p.empty]
        return cls(
            hook,
            function,
            options or {},
            defined_at(function),
            _kind_of(function),
            positional=tuple(p.name for p in required if p.kind is not p.KEYWORD_ONLY),
            keywords=tuple(p.name for p in required if p.kind is p.KEYWORD_ONLY),
            optional=tuple(p.name for p in named if p.default is not p.empty),
            takes_any=any(p.kind is p.VAR_KEYWORD for p in parameters),
        )

    @property
    def is_wrapper(self) -> bool:
        return bool(self.options.get("wrapper") or self.options.get("hookwrapper"))


def _kind_of(function: Any) -> Literal["plain", "async", "generator", "async generator"]:
    if inspect.isasyncgenfunction(function):
        return "async generator"
    if inspect.isgeneratorfunction(function):
        return "generator"
    return "async" if is_async(function) else "plain"


@dataclass
class Description:
    """A plugin after import. Nothing that reads this knows in which style it was written."""

    instance: Any
    metadata: Metadata
    lifecycle: Lifecycle
    implementations: list[Implementation] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    names_itself: bool = False
    takes_settings: bool = False
    is_service: bool = False  # Of use to other plugins, even without hooks.
    file: str = ""  # With `qualname`, the module or class that it was made from.
    qualname: str = ""

    @property
    def needs(self) -> dict[str, Any]:
        return self.lifecycle.needs

    @classmethod
    def bare(cls, instance: object, name: str, *problems: Problem) -> Description:
        """A plugin with no metadata, settings or lifecycle steps of its own."""
        metadata = Metadata(name=name, description=summary(instance))
        return cls(instance, metadata, Lifecycle(metadata), problems=list(problems))


def summary(instance: object) -> str:
    text = instance.__doc__ if instance is not None else None
    return text.strip().partition("\n")[0] if isinstance(text, str) else ""
