"""Candidates from installed distributions."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from io import FileIO
from typing import cast

from importlib_metadata import Distribution, EntryPoint, PathDistribution, distributions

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


# Reading and parsing are done here because importlib_metadata takes three times as long, which is
# 45 ms of every start among 1,300 packages.


def _read(distribution: Distribution, file: str) -> bytes:
    if isinstance(distribution, PathDistribution):
        try:
            with FileIO(f"{distribution}{os.sep}{file}") as stream:
                return stream.readall()
        except FileNotFoundError:
            if os.path.isdir(str(distribution)):  # noqa: PTH112 (pathlib is what is slow)
                return b""
        except OSError:
            pass
    return (distribution.read_text(file) or "").encode()  # Such as from a zip file.


def _parse(data: bytes) -> list[tuple[str, str, str]]:
    """Each entry point's group, name and value. Raises ValueError if the file is malformed."""
    entries, group = [], ""
    for line in map(str.strip, data.decode().splitlines()):
        if line.startswith("[") and line.endswith("]"):
            group = line.strip("[]")
        elif group and line and not line.startswith("#"):
            name, value = line.split("=", 1)
            entries.append((group, name.strip(), value.strip()))
    return entries


def _candidates(
    distribution: Distribution, package: str, wanted: str, contract: Contract
) -> Iterator[Candidate]:
    data = _read(distribution, "entry_points.txt")
    try:
        entries = _parse(data)
    except ValueError:
        cause = f"{distribution} has a malformed entry_points.txt."
        fix = "Reinstall or remove that package."
        if f"[{wanted}".encode() in data:
            problem = Problem(cause, fix, kind=PluginDiscoveryError)
            yield Candidate(package, "entry point", distribution=distribution, problem=problem)
        else:
            warn(f"{cause} {fix}")
        return
    for group, name, value in entries:
        if group == wanted:
            yield _candidate(name, value, distribution)
        elif group.startswith(f"{wanted}."):
            hook = group.removeprefix(f"{wanted}.")
            candidate = _candidate(name, value, distribution)
            if hook in contract.specs:
                candidate.hooks = frozenset([hook])
                yield candidate
            # Other applications may use such groups for purposes of their own.
            elif contract.strict or closest(hook, contract.specs):
                cause = f"its entry-point group `{group}` names no hook."
                fix = suggest(hook, contract.specs)
                candidate.problem = Problem(cause, fix, kind=PluginDiscoveryError)
                yield candidate


def _candidate(name: str, value: str, distribution: Distribution) -> Candidate:
    candidate = Candidate(name, "entry point", distribution=distribution)
    if match := EntryPoint.pattern.match(value):
        candidate.module, candidate.attribute = match["module"], match["attr"] or ""
    else:
        cause = f"its entry point `{value}` is no reference."
        fix = "Write it as `package.module` or `package.module:Class`."
        candidate.problem = Problem(cause, fix, kind=PluginDiscoveryError)
    return candidate
