"""Which members of a module are plugins, and which were meant to be."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from types import ModuleType
from typing import Any

from hookwright.host.errors import closest
from hookwright.host.problems import Problem, defined_at
from hookwright.host.specs import Spec


def plugin_members(
    module: ModuleType, is_plugin_class: Callable[[type], bool], other_files: Collection[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """By name, the plugin classes and instances that it makes, and those that it re-exports.

    A class gives way to its instances. Bases that it imports, or that are abstract, stay out.
    """
    public = {id(member): (name, member) for name, member in reversed(vars(module).items())}
    named = [pair for pair in reversed(public.values()) if not pair[0].startswith("_")]
    package = module.__name__.partition(".")[0]
    near = [(n, m, m if isinstance(m, type) else type(m)) for n, m in named]
    near = [each for each in near if str(each[2].__module__).partition(".")[0] == package]
    found = [(name, member, cls) for name, member, cls in near if is_plugin_class(cls)]
    own, imported = {}, {}
    for name, member, cls in found:
        if member is not cls:
            own[name] = member
        elif any(cls is kind and other is not kind for _, other, kind in found):
            continue
        elif cls.__module__ == module.__name__:
            if not (inspect.isabstract(cls) and cls.__subclasses__()):
                own[name] = cls
        elif not (_is_base(cls, found) or file_of(cls) in other_files):
            imported[name] = cls
    return own, imported


def _is_base(cls: type, found: list[tuple[str, Any, type]]) -> bool:
    return inspect.isabstract(cls) or any(cls in other.__mro__[1:] for *_, other in found)


def file_of(member: object) -> str:
    return getattr(inspect.getmodule(member), "__file__", None) or ""


def unmarked(owner: object, specs: Mapping[str, Spec], bound: Collection[str]) -> Iterator[Problem]:
    """Functions with a hook's name and signature, which would never be called."""
    for name, spec in specs.items():
        function = inspect.getattr_static(owner, name, None)
        if name in bound or not inspect.isfunction(function):
            continue
        code = inspect.unwrap(function).__code__
        parameters = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]) - {"self"}
        # A name alone says little, unless the function is all that a module could offer.
        is_telling = spec.parameters or (isinstance(owner, ModuleType) and not bound)
        is_disguised = code.co_flags & inspect.CO_VARKEYWORDS and function.__name__ != name
        is_ours = str(function.__module__).startswith("hookwright.")
        if not is_ours and (is_disguised or (is_telling and parameters == set(spec.parameters))):
            yield Problem(
                f"`{name}` looks like a hook, but is not marked as one.",
                "Put `@hookimpl` above it and any other decorators. "
                "If it is only a helper, begin its name or its file's with `_`.",
                defined_at(function),
            )


def overridden(instance: object, marked_in_bases: Collection[str]) -> Iterator[Problem]:
    for name in marked_in_bases:
        if function := getattr(instance, name, None):
            cause = f"`{name}` overrides a hook, but is not marked as one."
            yield Problem(cause, "Put `@hookimpl` above it too.", defined_at(function))


def unimplemented(cls: Any) -> Iterator[Problem]:
    for name in sorted(cls.__abstractmethods__):
        near = closest(name, vars(cls).keys() - {name})
        fix = f"It has `{near}`. Did you mean `{name}`?" if near else f"Define `{name}`."
        place = defined_at(vars(cls)[near]) if near else ""
        yield Problem(f"class `{cls.__name__}` does not implement `{name}`.", fix, place)
