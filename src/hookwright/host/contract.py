"""What a host asks of plugins, and how it finds them in an imported object."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from hookwright.host.description import Description, Implementation
from hookwright.host.errors import PLUGIN_FAULTS, PluginDiscoveryError, closest, quoted
from hookwright.host.problems import Problem, defined_at, diagnose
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

    def describe(self, target: object, name: str) -> list[Description]:
        """The plugins in a module, class or instance. Faults become problems; none is raised."""
        if not isinstance(target, ModuleType):
            return [self._describe_one(target, name)]
        whole = self._describe_one(target, name)
        if whole.implementations and not self.strict:
            return [whole]  # As in pluggy, its classes are its own business.
        classes = list(self._classes_in(target))
        if not (classes or whole.implementations):
            whole.problems += self._unmarked(target)
        elif not whole.implementations and whole.names_itself:
            whole.problems.clear()  # The module's `metadata` is there for its class.
        is_plugin = whole.implementations or whole.problems or (whole.names_itself and not classes)
        found = [whole] if is_plugin else []
        alone = len(classes) == 1 and not found
        return found + [
            self._describe_one(cls, name if alone else f"{name}.{cls.__name__}") for cls in classes
        ]

    def is_plugin_class(self, cls: type) -> bool:
        return any(marked(cls, f"{self.project}_impl"))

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
            description = Description.bare(None, name, *_unimplemented(target))
        else:
            try:
                description = self.convert(target, name)
            except PLUGIN_FAULTS as error:
                problem = diagnose(error, "creating the plugin", PluginDiscoveryError)
                description = Description.bare(None, name, problem)
        if isinstance(target, type | ModuleType):
            description.file = getattr(inspect.getmodule(target), "__file__", None) or ""
            description.qualname = getattr(target, "__qualname__", "")
        return description

    def _classes_in(self, module: ModuleType) -> Iterator[type]:
        """Those defined there or, for a package, inside it. Imported base classes stay out."""
        is_package = hasattr(module, "__path__") and not hasattr(module, "__plugin_folder__")
        classes = (each for each in vars(module).values() if isinstance(each, type))
        for cls in dict.fromkeys(classes):
            inside = is_package and cls.__module__.startswith(f"{module.__name__}.")
            is_base = inspect.isabstract(cls) and bool(cls.__subclasses__())
            is_own = (cls.__module__ == module.__name__ or inside) and cls.__name__[0] != "_"
            if is_own and not is_base and self.is_plugin_class(cls):
                yield cls

    def _unmarked(self, module: ModuleType) -> list[Problem]:
        """A function with a hook's exact signature was meant as one, so its file is no helper."""
        if module.__name__.rpartition(".")[2].startswith("_"):
            return []
        classes = [each for each in vars(module).values() if isinstance(each, type)]
        return [
            Problem(
                f"`{name}` looks like a hook, but is not marked as one.",
                f"Decorate it with {self.project}'s `@hookimpl`. "
                "If the file is only a helper, begin its name with `_`.",
                defined_at(function),
            )
            for owner in [module, *(cls for cls in classes if cls.__module__ == module.__name__)]
            for name, spec in self.specs.items()
            if inspect.isfunction(function := vars(owner).get(name))
            and (owner is module or spec.parameters)
            and inspect.signature(function).parameters.keys() - {"self"} == set(spec.parameters)
        ]


def _unimplemented(cls: Any) -> Iterator[Problem]:
    for name in sorted(cls.__abstractmethods__):
        near = closest(name, vars(cls).keys() - {name})
        fix = f"It has `{near}`. Did you mean `{name}`?" if near else f"Define `{name}`."
        place = defined_at(vars(cls)[near]) if near else ""
        yield Problem(f"class `{cls.__name__}` does not implement `{name}`.", fix, place)
