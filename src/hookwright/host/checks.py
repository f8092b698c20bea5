"""The contract checks: pure functions that give every problem of a described plugin."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from hookwright.host.contract import Contract
from hookwright.host.description import Description, Implementation
from hookwright.host.errors import PluginVersionError, closest, quoted, suggest
from hookwright.host.metadata import Metadata
from hookwright.host.problems import Problem
from hookwright.host.specs import Spec


def check(
    description: Description, contract: Contract, groups: frozenset[str] | None = None
) -> list[Problem]:
    """`groups` names the hooks in whose lazy entry-point groups the plugin is listed."""
    problems = [*description.problems, *_versions(description.metadata, contract)]
    for implementation in description.implementations:
        if spec := contract.specs.get(implementation.hook):
            problems += _arguments(implementation, spec)
            problems += _kind(implementation, spec)
            if groups and spec.name not in groups and not spec.only_warns:
                cause = f"implements `{spec.name}`, but is not in that hook's entry-point group."
                fix = (
                    f"List it in `{contract.project}.{spec.name}` too, or in `{contract.project}`."
                )
                problems.append(Problem(cause, fix, implementation.place))
        elif not implementation.options.get("optionalhook"):
            fix = suggest(implementation.hook, contract.specs)
            problems.append(
                Problem(f"unknown hook `{implementation.hook}`.", fix, implementation.place)
            )
    if not (problems or description.implementations or description.is_service):
        problems.append(contributes_nothing(contract))
    return problems


def contributes_nothing(contract: Contract) -> Problem:
    fix = f"Mark a function with `@hookimpl`. The hooks are {quoted(contract.specs)}."
    return Problem("contributes nothing: it implements no hook.", fix)


def _versions(metadata: Metadata, contract: Contract) -> Iterator[Problem]:
    if not metadata.name.strip():
        yield Problem("its name is empty.", "Give it a name.")
    if not (metadata.version or metadata.host_version or metadata.python_version):
        return
    from packaging.specifiers import InvalidSpecifier, SpecifierSet
    from packaging.version import InvalidVersion, Version

    try:
        Version(metadata.version)
    except InvalidVersion:
        cause = f"version `{metadata.version}` does not follow PEP 440."
        yield Problem(cause, "Write a version such as `1.0.0`.", kind=PluginVersionError)
    for what, wanted, actual in (
        (contract.project, metadata.host_version, contract.version),
        ("Python", metadata.python_version, ".".join(map(str, sys.version_info[:3]))),
    ):
        try:
            if actual and not SpecifierSet(wanted).contains(actual, prereleases=True):
                cause = f"needs {what} {wanted}, but this is {what} {actual}."
                fix = f"Install a version of the plugin or of {what} that fits the other."
                yield Problem(cause, fix, kind=PluginVersionError)
        except InvalidSpecifier:
            cause = f"`{wanted}` is no range of {what} versions."
            yield Problem(cause, "Write a range such as `>=1.2,<2`.", kind=PluginVersionError)


def _arguments(implementation: Implementation, spec: Spec) -> Iterator[Problem]:
    required = (*implementation.positional, *implementation.keywords)
    for name in (*required, *implementation.optional):
        if name in spec.parameters:
            continue
        near = closest(name, set(spec.parameters) - set(required))
        if near or name in required:
            valid = f"The hook gives {quoted(spec.parameters) or 'no arguments'}."
            yield Problem(
                f"`{spec.name}` asks for the unknown argument `{name}`.",
                f"Did you mean `{near}`? {valid}" if near else valid,
                implementation.place,
            )


def _kind(implementation: Implementation, spec: Spec) -> Iterator[Problem]:
    def problem(cause: str, fix: str) -> Problem:
        return Problem(f"`{spec.name}` {cause}", fix, implementation.place)

    kind, options = implementation.kind, implementation.options
    if kind.startswith("async") and not spec.takes_coroutines:
        yield problem("is async, but the hook is sync.", "Write it with a plain `def`.")
    if not implementation.is_wrapper:
        return
    if "generator" not in kind:
        yield problem("is a wrapper, but does not yield.", "Write `results = yield` in it.")
    if options.get("hookwrapper") and (options.get("wrapper") or kind == "async generator"):
        yield problem("cannot be a `hookwrapper`.", "Mark it with `wrapper=True` alone.")
    if spec.options.get("historic"):
        yield problem("wraps a historic hook.", "Make it a plain implementation.")
