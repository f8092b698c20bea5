"""A plugin project's source folder, checked as if it were installed."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from importlib_metadata import PackageNotFoundError, distribution

from hookwright.host.candidates import Candidate
from hookwright.host.config import read_document
from hookwright.host.errors import InputError

_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_NOT_SHIPPED = re.compile(r"[._].*|tests?|test_.*|conftest|setup|noxfile|docs|examples|build")
_PLUGIN_MARKS = re.compile(r"hookimpl|Plugin(Base|Interface|Metadata)?\b|TaggerBase|def safeai_")


def is_project(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _BUILD_FILES)


class Project:
    def __init__(self, folder: Path) -> None:
        self.file = folder.resolve() / "pyproject.toml"
        self.root = next(each for each in (folder / "src", folder) if each.is_dir()).resolve()
        data = read_document(self.file) if self.file.is_file() else {}
        poetry = data.get("tool", {}).get("poetry", {})
        self.table: dict[str, Any] = data.get("project") or poetry
        if "name" not in self.table or "entry-points" in self.table.get("dynamic", ()):
            raise InputError(
                f"{folder}: only the project's build knows its entry points, as no pyproject.toml "
                "lists them. Install it, and check the plugin by its name."
            )
        self.name = str(self.table["name"])
        groups = self.table.get("entry-points") or poetry.get("plugins") or {}
        self.unquoted: list[str] = []
        self.entries = set(self._flattened(groups))
        self.installed = _installed_entries(self.name)

    def lay_out(self, site: Path) -> None:
        """Put its metadata and source first on the path, where discovery will meet them."""
        stem = re.sub(r"\W", "_", self.name)
        info = site / f"{stem}-0.dist-info"
        info.mkdir()
        metadata = f"Name: {self.name}\nVersion: {self.table.get('version', '0')}\n"
        entries = "".join(f"[{g}]\n{name} = {value}\n" for g, name, value in sorted(self.entries))
        (info / "METADATA").write_text(metadata, encoding="utf-8")
        (info / "entry_points.txt").write_text(entries, encoding="utf-8")
        sys.path[:0] = [str(site), str(self.root)]
        sys.dont_write_bytecode = True  # A check leaves nothing behind in the project.

    def declares(self, candidate: Candidate) -> bool:
        return candidate.package.partition(" ")[0] == self.name

    def likely_modules(self) -> Iterator[str]:
        """The project's modules that read as if they held a plugin."""
        for top in sorted(self.root.iterdir()):
            is_package = (top / "__init__.py").is_file() or self.root.name == "src"
            if _NOT_SHIPPED.fullmatch(top.stem) or not (top.suffix == ".py" or is_package):
                continue
            for file in sorted(top.rglob("*.py")) if top.is_dir() else [top]:
                parts = file.relative_to(self.root).with_suffix("").parts
                parts = parts[:-1] if parts[-1] == "__init__" else parts
                is_public = all(p.isidentifier() and not _NOT_SHIPPED.fullmatch(p) for p in parts)
                if is_public and _PLUGIN_MARKS.search(file.read_text("utf-8", errors="replace")):
                    yield ".".join(parts)

    def _flattened(self, table: Any, group: str = "") -> Iterator[tuple[str, str, str]]:
        if not isinstance(table, dict):
            raise InputError(f"{self.file}: `entry-points` must be a table for each group.")
        for key, value in table.items():
            if isinstance(value, str) and group:
                yield group, key, value
            else:  # TOML reads `hookwright.detectors` without quotes as a table in a table.
                inner = f"{group}.{key}" if group else key
                self.unquoted += [inner] if group else []
                yield from self._flattened(value, inner)


def _installed_entries(name: str) -> set[tuple[str, str, str]] | None:
    try:
        return {(each.group, each.name, each.value) for each in distribution(name).entry_points}
    except (PackageNotFoundError, TypeError, ValueError):
        return None
