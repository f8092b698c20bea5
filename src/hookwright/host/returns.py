"""Checks of what plugins return, made from the return annotations of the specifications."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, is_typeddict

# Gives None for a good value, or else the rest of a sentence that begins "returned".
Check = Callable[[Any], str | None]
REFUSED = "a value that is refused:"  # The reason that follows brings its own fix.


class _Mismatch(str):
    """A complaint about the type as a whole. In a union, a more particular one says more."""


def compile_check(annotation: Any) -> Check:
    """Anything that cannot be checked at run time is let through."""
    origin, members = get_origin(annotation), get_args(annotation)
    if hasattr(annotation, "__value__"):  # An alias made by `type X = ...`, perhaps recursive.
        inner = cache(lambda: compile_check(annotation.__value__))
        return lambda value: inner()(value)
    if origin is Annotated:
        return _refined(compile_check(members[0]), [m for m in members[1:] if inspect.isroutine(m)])
    if origin in (Union, UnionType):
        return _any_of([compile_check(member) for member in members], _name(annotation))
    if origin is Literal:
        return lambda value: None if value in members else _mismatch(value, _name(annotation))
    kind = NoneType if annotation is None else origin or annotation
    if kind is Any or not isinstance(kind, type):
        return lambda value: None
    if getattr(kind, "_is_protocol", False):
        return _protocol(kind)
    outer = _instance(dict if is_typeddict(kind) else kind, _name(annotation))
    if issubclass(kind, Mapping) and len(members) == 2:
        return _mapping(outer, *map(compile_check, members))
    if kind is tuple and members and members[-1] is not ...:
        return _fixed_tuple(outer, [compile_check(member) for member in members])
    if issubclass(kind, Collection) and members:
        return _collection(outer, compile_check(members[0]))
    return outer


def _name(annotation: Any) -> str:
    origin, members = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _name(members[0])
    if origin in (Union, UnionType):
        return " | ".join(map(_name, members))
    if origin and members and origin is not Callable:
        return f"{_name(origin)}[{', '.join(map(_name, members))}]"
    return str(getattr(annotation, "__name__", annotation)).replace("NoneType", "None")


def _mismatch(value: object, expected: str) -> str:
    found = f"the class {value.__name__}" if isinstance(value, type) else _name(type(value))
    return _Mismatch(f"{found}; expected {expected}.")


def _instance(kind: type, expected: str) -> Check:
    accepted = (int, float) if kind is float else kind
    return lambda value: None if isinstance(value, accepted) else _mismatch(value, expected)


def _any_of(checks: list[Check], expected: str) -> Check:
    def check(value: Any) -> str | None:
        complaints = []
        for member in checks:
            if (complaint := member(value)) is None:
                return None
            complaints.append(complaint)
        particular = (each for each in complaints if not isinstance(each, _Mismatch))
        return next(particular, _mismatch(value, expected))

    return check


def _refined(inner: Check, refinements: list[Callable[[Any], object]]) -> Check:
    def check(value: Any) -> str | None:
        if complaint := inner(value):
            return complaint
        try:
            for refinement in refinements:
                refinement(value)
        except ValueError as error:
            return f"{REFUSED} {error}" + ("" if str(error).endswith((".", "?")) else ".")
        return None

    return check


def _collection(outer: Check, item_check: Check) -> Check:
    def check(value: Any) -> str | None:
        if complaint := outer(value):
            return complaint
        found = ((index, item_check(item)) for index, item in enumerate(value))
        return _all_of([f"at index {index}, {each}" for index, each in found if each])

    return check


def _fixed_tuple(outer: Check, checks: list[Check]) -> Check:
    def check(value: Any) -> str | None:
        if complaint := outer(value):
            return complaint
        if len(value) != len(checks):
            return f"a tuple of {len(value)} items; expected {len(checks)}."
        found = enumerate(each(item) for each, item in zip(checks, value, strict=True))
        return _all_of([f"at index {index}, {each}" for index, each in found if each])

    return check


def _mapping(outer: Check, key_check: Check, value_check: Check) -> Check:
    def check(value: Any) -> str | None:
        if complaint := outer(value):
            return complaint
        found = ((key, key_check(key) or value_check(item)) for key, item in value.items())
        return _all_of([f"at key {key!r}, {each}" for key, each in found if each])

    return check


def _all_of(complaints: list[str], most: int = 5) -> str | None:
    rest = f" ({len(complaints) - most} more like these.)" if len(complaints) > most else ""
    return " And ".join(complaints[:most]) + rest if complaints else None


def _protocol(protocol: type) -> Check:
    members: dict[str, object] = {}
    for base in reversed(protocol.__mro__[:-1]):
        declared = dict.fromkeys(inspect.get_annotations(base)) | dict(vars(base))
        members |= {n: m for n, m in declared.items() if n == "__call__" or n[0] != "_"}

    def check(value: Any) -> str | None:
        if isinstance(value, type) and "__call__" not in members:
            return f"the class {value.__name__}; expected an instance. Add the parentheses."
        lacks = [lack for name, member in members.items() if (lack := _lack(value, name, member))]
        if not lacks:
            return None
        complaint = _mismatch(value, f"{protocol.__name__}, but it lacks {', '.join(lacks)}")
        return _Mismatch(complaint) if type(value).__module__ == "builtins" else complaint[:]

    return check


def _lack(value: object, name: str, member: object) -> str | None:
    if not inspect.isfunction(member):
        return None if hasattr(value, name) else f"`{name}`"
    found = getattr(value, name, None)
    if inspect.iscoroutinefunction(member):
        return None if found and is_async(found) else f"an async method `{name}`"
    return None if callable(found) and not is_async(found) else f"a plain method `{name}`"


def is_async(function: Any) -> bool:
    """Whether calling gives a coroutine, also through a decorator that kept `__wrapped__`."""
    return inspect.iscoroutinefunction(inspect.unwrap(function, stop=inspect.iscoroutinefunction))
