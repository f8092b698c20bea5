"""Candidates from installed distributions."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from importlib_metadata import Distribution, EntryPoint, distributions

from hookwright.host.candidates import Candidate
from hookwright.host.contract import Contract
from hookwright.host.errors import PluginDiscoveryError, closest, suggest, warn
from hookwright.host.metadata import canonical
from hookwright.host.problems import Problem


def find_entry_points(group: str, contract: Contract) -> list[Candidate]:
    """`group` loads at start, and `group.<hook>` at that hook's first call. Sorted by name."""
    found: dict[tuple[str, str], Candidate] = {}
    for name, distribution in _first_of_each_name():
        for candidate in _candidates(distribution, name, group, contract):
            first = found.setdefault((canonical(candidate.name), candidate.reference), candidate)
            if first is not candidate:  # One plugin, listed in several groups.
                first.hooks = first.hooks and candidate.hooks and first.hooks | candidate.hooks
                first.problem = first.problem or candidate.problem
    uses = Counter(reference for _, reference in found)
    for (_, reference), candidate in found.items():
        candidate.renamed = uses[reference] > 1
    return [found[key] for key in sorted(found)]


def _first_of_each_name() -> Iterator[tuple[str, Distribution]]:
    seen: dict[str, Distribution] = {}
    for distribution in cast("Iterator[Distribution]", distributions()):
        # The folder's name tells the distribution's, and spares parsing each METADATA file.
        folder = str(distribution).rpartition(os.sep)[2]
        name = canonical(folder.rpartition(".")[0].partition("-")[0]).replace(".", "_") or folder
        if name not in seen or _is_leftover(seen[name]):
            seen[name] = distribution
            yield name, distribution


def _is_leftover(distribution: Distribution) -> bool:
    return not (_read(distribution, "METADATA") or _read(distribution, "PKG-INFO"))


def _read(distribution: Distribution, file: str) -> str:
    try:
        return distribution.read_text(file) or ""
    except UnicodeDecodeError as error:
        return error.object.decode(errors="replace")


def _candidates(
    distribution: Distribution, name: str, group: str, contract: Contract
) -> Iterator[Candidate]:
    try:
        entries = distribution.entry_points
    except (TypeError, ValueError):
        cause = f"{distribution} has a malformed entry_points.txt."
        fix = "Reinstall or remove that package."
        if f"[{group}" in _read(distribution, "entry_points.txt"):
            problem = Problem(cause, fix, kind=PluginDiscoveryError)
            yield Candidate(name, "entry point", distribution=distribution, problem=problem)
        else:
            warn(f"{cause} {fix}")
        return
    for entry in entries:
        if entry.group == group:
            yield _candidate(entry, distribution)
        elif entry.group.startswith(f"{group}."):
            hook = entry.group.removeprefix(f"{group}.")
            candidate = _candidate(entry, distribution)
            if hook in contract.specs:
                candidate.hooks = frozenset([hook])
                yield candidate
            # Other applications may use such groups for purposes of their own.
            elif contract.strict or closest(hook, contract.specs):
                cause = f"its entry-point group `{entry.group}` names no hook."
                candidate.problem = Problem(
                    cause, suggest(hook, contract.specs), kind=PluginDiscoveryError
                )
                yield candidate


def _candidate(entry: EntryPoint, distribution: Distribution) -> Candidate:
    candidate = Candidate(entry.name, "entry point", distribution=distribution)
    with suppress(ValueError):
        candidate.module, candidate.attribute = entry.module, entry.attr or ""
    if not candidate.module:
        cause = f"its entry point `{entry.value}` is no reference."
        fix = "Write it as `package.module` or `package.module:Class`."
        candidate.problem = Problem(cause, fix, kind=PluginDiscoveryError)
    return candidate
