"""Importing candidates into this process.

Each folder of plugin files becomes a package with a made-up name. So a file can import its
siblings, and can be called `json.py`, while `sys.path` stays as it is.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import cache_from_source, module_from_spec, spec_from_file_location
from itertools import count
from pathlib import Path
from types import CodeType, ModuleType

from hookwright.host.candidates import Candidate
from hookwright.host.contract import Contract
from hookwright.host.description import Description
from hookwright.host.errors import PLUGIN_FAULTS, PluginDiscoveryError, suggest
from hookwright.host.problems import Breach, diagnose

_PREFIX = "_hookwright_files_"
_numbers = count()


class Importer:
    """One view of the plugin files. A new importer reads them afresh."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._packages: dict[Path, str] = {}

    def describe(self, candidate: Candidate) -> list[Description]:
        """The plugins at a candidate. A failed import gives one with that problem."""
        try:
            return self._contract.describe(
                self.load(candidate), candidate.name, candidate.neighbours
            )
        except PLUGIN_FAULTS as error:
            problem = diagnose(error, "importing it", PluginDiscoveryError)
            return [Description.bare(None, candidate.name, problem)]

    def load(self, candidate: Candidate) -> object:
        path = candidate.path
        module: object = self._import_file(path) if path else import_module(candidate.module)
        return reduce(_attribute, filter(None, candidate.attribute.split(".")), module)

    def close(self) -> None:
        for package in self._packages.values():
            forget(package)
        self._packages.clear()

    def _import_file(self, path: Path) -> ModuleType:
        if path.parent not in self._packages:
            if _SourceFinder not in sys.meta_path:
                sys.meta_path.insert(0, _SourceFinder)
            name = f"{_PREFIX}{next(_numbers)}"
            invalidate_caches()
            _execute(name, path.parent / "__init__.py")
            self._packages[path.parent] = name
        name = self._packages[path.parent]
        if path.stem != "__init__":
            name += "." + path.stem.replace(".", "_")
        return sys.modules.get(name) or _execute(name, path)


def _execute(name: str, path: Path) -> ModuleType:
    spec = spec_from_file_location(name, path, loader=_SourceLoader(name, str(path)))
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    try:
        if path.is_file() or path.stem != "__init__":
            spec.loader.exec_module(module)
    except BaseException:
        forget(name)
        raise
    return module


def _attribute(owner: object, name: str) -> object:
    if not hasattr(owner, name):
        names = (each for each in dir(owner) if not each.startswith("_"))
        raise Breach(f"found no `{name}` there.", suggest(name, names))
    return getattr(owner, name)


def forget(package: str) -> dict[str, ModuleType]:
    """Take a module and those below it out of `sys.modules`, and return them."""
    names = [name for name in sys.modules.copy() if f"{name}.".startswith(f"{package}.")]
    return {name: sys.modules.pop(name) for name in names}


def drop_bytecode(file: Path) -> None:
    """Make the next import of a module or package read the source, however recent the edit."""
    for source in file.parent.rglob("*.py") if file.stem == "__init__" else [file]:
        with suppress(OSError):
            Path(cache_from_source(source)).unlink()
    invalidate_caches()


class _SourceLoader(SourceFileLoader):
    """Uses no bytecode cache, which misses an edit of the same size within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _SourceFinder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceLoader(name, spec.loader.path)
        return spec
