"""Stand-ins for objects and functions that stay in the other process."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from hookwright.host.returns import is_async

if TYPE_CHECKING:
    from hookwright.host.isolation.channel import Channel

_FORWARDED = {"__call__", "__iter__", "__next__", "__aiter__", "__anext__", "__len__", "__bool__"}
_FORWARDED |= {"__getitem__", "__setitem__", "__contains__", "__enter__", "__exit__", "__str__"}


class Shape(NamedTuple):
    """What the other side must know to make a stand-in."""

    name: str
    base: type | None  # The nearest class that both sides have. None for a function or class.
    methods: tuple[tuple[str, bool], ...]  # Each with whether it is async.

    @classmethod
    def of(cls, value: Any, is_shared: Callable[[type], bool]) -> Shape:
        if (
            inspect.isroutine(value)
            or isinstance(value, type)
            or type(value).__module__ == "functools"
        ):
            name = getattr(value, "__name__", "function")
            return cls(name, None, (("__call__", is_async(value)),))
        kind = type(value)
        members = {n: m for holder in kind.__mro__[-2::-1] for n, m in vars(holder).items()}
        methods = tuple(
            (name, is_async(getattr(kind, name)))
            for name, member in members.items()
            if (name in _FORWARDED or name[0] != "_") and _is_method(member)
        )
        is_builtin = kind.__module__ == "builtins"  # Such as a module, which cannot be imitated.
        return cls(
            kind.__name__, object if is_builtin else next(filter(is_shared, kind.__mro__)), methods
        )


def _is_method(member: object) -> bool:
    return isinstance(member, staticmethod | classmethod) or (
        inspect.isroutine(member) and callable(member)
    )


@dataclass(eq=False)
class Link:
    """Where the real object is. A restarted worker gives it a new handle through `renew`."""

    channel: Channel
    handle: int
    generation: int
    shape: Shape
    renew: Callable[[], None] | None = None

    def __del__(self) -> None:
        self.channel.release(self.handle, self.generation)


class Proxy:
    __link__: Link

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__link__.channel.call(self.__link__, "__getattr__", (name,), {})

    def __setattr__(self, name: str, value: object) -> None:
        self.__link__.channel.call(self.__link__, "__setattr__", (name, value), {})

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} in another process>"


def stand_in(link: Link, name: str | None) -> Any:
    """`name` is the object's own, sent along so that reports need no call to a crashed worker."""
    shape = link.shape
    if shape.base is None:
        return _function(link, shape.methods[0][1])
    proxy = _class_for(shape)()
    vars(proxy).update({"__link__": link} | ({} if name is None else {"name": name}))
    return proxy


def awaited(function: Any) -> Callable[..., Any]:
    """The same remote function, called without blocking the event loop."""
    return _function(function.__link__, True) if hasattr(function, "__link__") else function


def _function(link: Link, is_async: bool) -> Callable[..., Any]:
    function = _forwarder("__call__", is_async, link)
    function.__name__ = function.__qualname__ = link.shape.name
    vars(function)["__link__"] = link
    return function


@lru_cache(maxsize=512)
def _class_for(shape: Shape) -> type[Proxy]:
    members: dict[str, object] = {name: _forwarder(name, kind) for name, kind in shape.methods}
    if shape.base is not object:
        members["__class__"] = property(lambda self: shape.base)  # For `isinstance`.
    return type(shape.name, (Proxy,), members)


def _forwarder(method: str, is_async: bool, link: Link | None = None) -> Callable[..., Any]:
    """A function for `link`, or without one a method, which finds the link on its proxy."""

    def forward(*args: Any, **kwargs: Any) -> Any:
        to, args = (link, args) if link else (args[0].__link__, args[1:])
        return to.channel.call(to, method, args, kwargs)

    async def forward_async(*args: Any, **kwargs: Any) -> Any:
        to, args = (link, args) if link else (args[0].__link__, args[1:])
        return await to.channel.call_async(to, method, args, kwargs)

    return forward_async if is_async else forward
