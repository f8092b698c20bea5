"""Modules and classes with `@hookimpl` functions, and what all styles share with them."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Collection, Iterator
from types import ModuleType
from typing import Any, get_args

from pydantic import BaseModel

from hookwright.host.description import Description, summary
from hookwright.host.errors import closest
from hookwright.host.lifecycle import Lifecycle, Step
from hookwright.host.metadata import Metadata
from hookwright.host.problems import Problem, defined_at
from hookwright.styles.context import Context
from hookwright.styles.metadata import PluginMetadata

# The names by which the styles know each step of the one lifecycle.
STEP_NAMES = {
    "initialize": ("_on_initialize", "on_load", "init"),
    "activate": ("_on_activate", "start"),
    "deactivate": ("_on_deactivate",),
    "cleanup": ("_on_cleanup", "on_unload"),
}


def describe(instance: object, name: str, metadata: Metadata | None = None) -> Description:
    declared = getattr(instance, "metadata", None)
    metadata = declared if isinstance(declared, PluginMetadata) else metadata
    lifecycle = lifecycle_of(
        instance, metadata or Metadata(name=name, description=summary(instance))
    )
    return described(instance, lifecycle, names_itself=metadata is not None)


def described(instance: object, lifecycle: Lifecycle, *, names_itself: bool) -> Description:
    metadata = lifecycle.metadata
    has_schema = settings_model(instance) or metadata.config_schema or metadata.default_config
    reads_context = any(_own(instance, name) for name in ("init", "start"))
    known = [name for names in STEP_NAMES.values() for name in names if "on_" in name]
    return Description(
        instance,
        metadata,
        lifecycle,
        problems=list(misspelt(instance, known, "lifecycle step")),
        names_itself=names_itself,
        takes_settings=bool(has_schema or reads_context),
    )


def lifecycle_of(instance: object, metadata: Metadata, **options: Any) -> Lifecycle:
    steps = {
        step: [_step(function) for name in names if (function := _own(instance, name))]
        for step, names in STEP_NAMES.items()
    }
    model = settings_model(instance)
    if model and not isinstance(instance, ModuleType):  # Other managers may share a module.
        fill = object.__setattr__  # It works on a frozen dataclass too.
        steps["initialize"].insert(0, lambda life: fill(instance, "settings", life.settings))
    if model and isinstance(preset := getattr(instance, "settings", None), model):
        defaults = (metadata.default_config or {}) | preset.model_dump(exclude_unset=True)
        metadata = metadata.model_copy(update={"default_config": defaults})
    return Lifecycle(metadata, steps, settings_model=model, **options)


def settings_model(owner: object) -> type[BaseModel] | None:
    """The model declared by `settings = Model`, `settings = Model()` or `settings: Model`."""
    kind = owner if isinstance(owner, type) else type(owner)
    for holder in (owner,) if isinstance(owner, ModuleType) else kind.__mro__:
        value = vars(holder).get("settings")
        annotation = inspect.get_annotations(holder).get("settings")
        named = get_args(annotation)
        if isinstance(annotation, str):  # Under `from __future__ import annotations`.
            scope = vars(inspect.getmodule(holder) or holder) | dict(vars(holder))
            named = tuple(scope.get(word) for word in re.findall(r"\w+", annotation))
        for each in (value, type(value), annotation, *named):
            if isinstance(each, type) and issubclass(each, BaseModel):
                return each
    return None


def misspelt(instance: object, known: Collection[str], what: str) -> Iterator[Problem]:
    """Functions whose names nearly match one that the host would have called."""
    kind = type(instance)
    holders = [instance] if isinstance(instance, ModuleType) else kind.__mro__[:-1]
    own = {
        name: member
        for holder in holders
        for name, member in vars(holder).items()
        if inspect.isfunction(member) and not str(member.__module__).startswith("hookwright.")
    }
    unused = [name for name in known if name not in own]
    starts = tuple({name[:2] for name in unused})
    for name, function in own.items():
        if name not in known and name.startswith(starts) and (near := closest(name, unused, 0.88)):
            yield Problem(
                f"unknown {what} `{name}`.", f"Did you mean `{near}`?", defined_at(function)
            )


def _own(instance: object, name: str) -> Callable[..., object] | None:
    """A method, or a function that the module defines and does not merely import."""
    found: Any = getattr(instance, name, None)
    if isinstance(instance, ModuleType):
        package = instance.__name__.partition(".")[0]
        is_own = inspect.isfunction(found) and str(found.__module__).partition(".")[0] == package
        return found if is_own else None
    return found if inspect.isroutine(found) else None


def _step(function: Callable[..., object]) -> Step:
    def step(lifecycle: Lifecycle) -> object:
        wants_context = inspect.signature(function).parameters
        return function(Context.of(lifecycle)) if wants_context else function()

    return step
