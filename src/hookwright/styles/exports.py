"""Plugins that only export functions with well-known names, and import nothing from us."""

from dataclasses import replace
from functools import cache

from hookwright.host.description import Description, Implementation
from hookwright.host.errors import closest, suggest
from hookwright.host.problems import Problem, defined_at

_EXPORTS = {f"safeai_{hook}": hook for hook in ("detectors", "adapters", "policy_templates")}


def add(description: Description) -> None:
    """Each export is called once, at start, so a bad pattern or template fails the load."""
    owner = description.instance
    for name in (each for each in dir(owner) if each.lower().startswith("saf")):
        export = getattr(owner, name)
        if name in _EXPORTS and callable(export):
            implementation = Implementation.of(_EXPORTS[name], export)
            description.implementations.append(
                replace(implementation, function=cache(export), probed=True)
            )
        elif name in _EXPORTS:
            problem = Problem(f"`{name}` is not a function.", f"Write `def {name}(): return ...`.")
            description.problems.append(problem)
        elif _is_meant_as_export(name, export):
            problem = Problem(
                f"unknown hook `{name}`.", suggest(name, _EXPORTS), defined_at(export)
            )
            description.problems.append(problem)


def _is_meant_as_export(name: str, member: object) -> bool:
    is_function = callable(member) and not isinstance(member, type)
    return is_function and (name.startswith("safeai_") or bool(closest(name, _EXPORTS, 0.9)))
