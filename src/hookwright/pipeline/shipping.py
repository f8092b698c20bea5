"""Carrying file plugins to a machine that lacks them.

The files keep their places relative to each other and to the config, under a new root.
"""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hookwright.host.errors import InputError
from hookwright.pipeline.job import Job
from hookwright.pipeline.text import Pipeline
from hookwright.records import reading

_MAX_BYTES = 64 * 2**20
_FILE_REFERENCE = re.compile(r"(\s*[\w.-]+\s*=)?\s*(.+\.py)(:[\w.]+)?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Parcel:
    job: Job
    folder: str
    files: dict[str, bytes]

    @classmethod
    def pack(cls, pipeline: Pipeline) -> Parcel:
        job, plugins = Job.of(pipeline), pipeline.manager.plugins
        config = job.config.plugins
        folder = config.folder.resolve()
        paths = {plugin.candidate.path for plugin in plugins}
        wanted = {file for path in paths if path for file in _modules(path.parent)}
        for plugin in plugins:
            if plugin.description:
                named = _files_named_in(plugin.description.lifecycle.settings)
                wanted.update(file for file in named if file.is_relative_to(config.folder))

        def relative(name: str) -> str:
            if not (match := _FILE_REFERENCE.fullmatch(name)):
                return name
            path = (folder / Path(match[2]).expanduser()).resolve()
            return f"{match[1] or ''}{os.path.relpath(path, folder)}{match[3] or ''}"

        matched = [p.candidate.module for p in plugins if p.candidate.kind == "file"]
        changes: dict[str, Any] = {
            key: list(map(relative, getattr(config, key)))
            for key in ("load", "disable", "optional", "isolate")
        }
        changes["plugin_files"] = [glob.escape(relative(path)) for path in dict.fromkeys(matched)]
        changes["settings"] = {relative(name): value for name, value in config.settings.items()}
        return cls(_with(job, changes), _rootless(folder), _read(wanted, config.folder))

    def unpack(self, root: Path) -> Job:
        (root / self.folder).mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        return _with(self.job, {"folder": root.resolve() / self.folder})


def _with(job: Job, changes: dict[str, Any]) -> Job:
    plugins = job.config.plugins.model_copy(update=changes)
    return replace(job, config=job.config.model_copy(update={"plugins": plugins}))


def _modules(folder: Path) -> Iterator[Path]:
    """Whatever a file in this folder can import with `from . import`."""
    yield from folder.glob("[!.]*.py")
    for package in folder.glob("*/__init__.py"):
        yield from package.parent.rglob("*.py")


def _files_named_in(settings: object) -> Iterator[Path]:
    if isinstance(settings, Path) and settings.is_file():
        yield settings
    elif isinstance(settings, BaseModel):
        yield from _files_named_in(
            [getattr(settings, name) for name in type(settings).model_fields]
        )
    elif isinstance(settings, Mapping):
        yield from _files_named_in(list(settings.values()))
    elif isinstance(settings, list | tuple):
        for value in settings:
            yield from _files_named_in(value)


def _read(paths: set[Path], folder: Path) -> dict[str, bytes]:
    files, room = {}, _MAX_BYTES
    for path in sorted(paths):
        with reading(path):
            room -= path.stat().st_size
            if room < 0:
                raise InputError(
                    f"With {path}, the plugins' files are over {_MAX_BYTES // 2**20} MiB, too much "
                    "to send to workers. Install the plugin on them as a package."
                )
            # The config's folder may be reached by a link, and the copy has none.
            inside = path.is_relative_to(folder)
            place = folder.resolve() / path.relative_to(folder) if inside else path
            files[_rootless(place)] = path.read_bytes()
    return files


def _rootless(path: Path) -> str:
    return Path(os.path.normpath(path)).relative_to(path.anchor).as_posix()
