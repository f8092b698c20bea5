"""What a host asks of plugins, and how it finds them in an imported object."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Iterable, Iterator
from types import ModuleType
from typing import Any

from hookwright.host import members
from hookwright.host.description import Description, Implementation
from hookwright.host.errors import PLUGIN_FAULTS, PluginDiscoveryError, quoted
from hookwright.host.problems import Problem, diagnose
from hookwright.host.specs import Spec, marked, read_specs


class Contract:
    """Plain pluggy plugins. Subclasses add styles. It is pickled for workers."""

    # A strict host goes beyond pluggy: each plugin gets its own copy of the arguments,
    # None is no answer, and a call must give exactly the specified arguments.
    strict = False
    version = ""

    def __init__(self, project: str) -> None:
        self.project = project
        self.specs: dict[str, Spec] = {}
        self.packages = {"hookwright"}  # Their data classes cross to and from workers by value.

    def add_specs(self, namespace: object) -> dict[str, Spec]:
        specs = read_specs(self.project, namespace)
        if twice := specs.keys() & self.specs.keys():
            raise ValueError(f"Hooks specified twice: {quoted(sorted(twice))}.")
        self.specs |= specs
        self.packages |= {spec.function.__module__.partition(".")[0] for spec in specs.values()}
        return specs

    def describe(
        self, target: object, name: str, other_files: Collection[str] = ()
    ) -> list[Description]:
        """The plugins in a module, class or instance. Faults become problems; none is raised.

        What a module imports from `other_files` is left to those, which are loaded by themselves.
        """
        if not isinstance(target, ModuleType):
            return [self._describe_one(target, name)]
        whole = self._describe_one(target, name)
        whole.implementations = [
            each
            for each in whole.implementations
            if (file := each.place.rpartition(":")[0]) == whole.file or file not in other_files
        ]
        if whole.implementations and not self.strict:
            return [whole]  # As in pluggy, its classes are its own business.
        inner, imported = members.plugin_members(target, self.is_plugin_class, other_files)
        if hasattr(target, "__path__") or not (inner or whole.implementations):
            inner |= imported
        if inner and whole.names_itself and not whole.implementations:
            whole.problems.clear()  # The module's `metadata` is there for its class.
        elif (whole.implementations or not inner) and target.__name__.rpartition(".")[2][0] != "_":
            whole.problems += self._forgotten_markers(target, whole)
        is_plugin = whole.implementations or whole.problems or (whole.names_itself and not inner)
        found = [whole] if is_plugin else []
        alone = len(inner) == 1 and not found
        return found + [
            self._describe_one(member, name if alone else f"{name}.{attribute}")
            for attribute, member in inner.items()
        ]

    def is_plugin_class(self, cls: type) -> bool:
        return any(self._marked_names(cls.__mro__[:-1]))

    def convert(self, target: Any, name: str) -> Description:
        instance = target() if isinstance(target, type) else target
        description = Description.bare(instance, name)
        description.implementations = self.marked_implementations(instance)
        return description

    def marked_implementations(self, instance: object) -> list[Implementation]:
        return [
            Implementation.of(options.get("specname") or name, function, options)
            for name, function, options in marked(instance, f"{self.project}_impl")
        ]

    def _describe_one(self, target: Any, name: str) -> Description:
        if isinstance(target, type) and inspect.isabstract(target):
            description = Description.bare(None, name, *members.unimplemented(target))
        else:
            try:
                description = self.convert(target, name)
                if self.strict and not isinstance(target, ModuleType):
                    description.problems += self._lost_markers(description)
            except PLUGIN_FAULTS as error:
                problem = diagnose(error, "creating the plugin", PluginDiscoveryError)
                description = Description.bare(None, name, problem)
        is_definition = isinstance(target, type | ModuleType)
        description.file = members.file_of(target if is_definition else type(target))
        if not isinstance(target, ModuleType):
            qualname = getattr(target, "__qualname__", "")
            is_findable = getattr(inspect.getmodule(target), qualname, None) is target
            description.qualname = qualname if is_findable else f"<{id(target)}>"
        return description

    def _marked_names(self, owners: Iterable[object]) -> set[str]:
        return {name for each in owners for name, *_ in marked(each, f"{self.project}_impl")}

    def _forgotten_markers(self, module: ModuleType, whole: Description) -> Iterator[Problem]:
        bound = {each.hook for each in whole.implementations} | self._marked_names([module])
        yield from members.unmarked(module, self.specs, bound)
        for cls in vars(module).values() if not bound else ():
            if isinstance(cls, type) and cls.__module__ == module.__name__:
                yield from members.unmarked(cls, self.specs, ())

    def _lost_markers(self, description: Description) -> list[Problem]:
        instance = description.instance
        bound = {each.hook for each in description.implementations} | self._marked_names([instance])
        lost = self._marked_names(type(instance).__mro__[1:-1]) - bound
        return [
            *members.overridden(instance, sorted(lost)),
            *members.unmarked(instance, self.specs, bound | lost),
        ]
