"""Hook specifications, and the marked functions that pluggy's decorators leave behind."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import FunctionType, MethodType, NoneType
from typing import Any, get_origin, get_type_hints

from hookwright.host.returns import Check, compile_check, is_async


@dataclass
class Spec:
    name: str
    parameters: tuple[str, ...]
    is_async: bool
    options: dict[str, Any] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    function: Callable[..., object] | None = None
    only_warns: bool = False

    @cached_property
    def returns(self) -> Any:
        """The return annotation, or Any where there is none that can be resolved."""
        try:
            hints = get_type_hints(self.function, include_extras=True)
        except (NameError, TypeError, AttributeError):  # Such as names imported only for typing.
            return Any
        returns = hints.get("return", Any)
        return Any if returns is NoneType else returns

    @cached_property
    def check(self) -> Check:
        return compile_check(self.returns)

    @cached_property
    def plain_type(self) -> type | None:
        """A class whose instances pass the check as they are, so that guards can skip it."""
        return self.returns if isinstance(self.returns, type) else None

    @property
    def takes_coroutines(self) -> bool:
        kind = get_origin(self.returns) or self.returns
        return self.is_async or (isinstance(kind, type) and issubclass(kind, Awaitable))

    def __reduce__(self) -> tuple[type[Spec], tuple[object, ...]]:
        # A worker needs only the outline, and may be unable to import the function.
        return Spec, (self.name, self.parameters, self.is_async)


def read_specs(project: str, namespace: object) -> dict[str, Spec]:
    specs = {}
    for name, function, options in marked(namespace, f"{project}_spec"):
        named = [
            parameter
            for parameter in inspect.signature(function).parameters.values()
            if parameter.name not in ("self", "cls")
            and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        defaults = {each.name: each.default for each in named if each.default is not each.empty}
        names = tuple(each.name for each in named)
        specs[name] = Spec(name, names, is_async(function), options, defaults, function)
    if not specs:
        raise ValueError(
            f"{namespace!r} holds no hook specifications. "
            f"Mark them with `pluggy.HookspecMarker({project!r})`."
        )
    return specs


def marked(owner: object, marker: str) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Each function that carries a pluggy marker, found without running any property.

    pluggy's own search passes over other callables, such as those under `functools.cache`.
    """
    kind = owner if isinstance(owner, type) else type(owner)
    members: dict[str, Any] = {}
    for holder in (*reversed(kind.__mro__[:-1]), owner):
        members.update(getattr(holder, "__dict__", {}))
    for name, member in sorted(members.items()):
        if isinstance(member, _FUNCTIONS):
            inner = getattr(member, "__func__", member)
            options = getattr(member, marker, None) or getattr(inner, marker, None)
        elif callable(member) and not isinstance(member, type):
            options = inspect.getattr_static(member, marker, None)
        else:
            continue
        if isinstance(options, dict):
            yield name, getattr(owner, name), options


_FUNCTIONS = (FunctionType, MethodType, staticmethod, classmethod)
