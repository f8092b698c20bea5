"""From the paths that the user gave to the files to read."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hookwright.host.errors import InputError
from hookwright.records import BOM, STDIN, decode, json_documents, reading

MAX_TEXT_BYTES = 256 * 2**20
PARQUET = ".parquet"
# What version control and file managers leave in a folder.
_SKIPPED = re.compile(r"\.git|\.hg|\.svn|\.DS_Store|\._.+|Thumbs\.db|desktop\.ini")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'[\s\[]*+\{\s*"')
_JSON_ESCAPE = re.compile(r"\\[u/bfnrt]")


class Source(NamedTuple):
    path: Path
    name: Path  # Where it goes in an output folder.
    problem: str = ""

    @property
    def label(self) -> str:
        return "<stdin>" if self.path == STDIN else str(self.path)

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path != STDIN and self.path.is_file() else 0

    def read(self) -> str:
        if self.problem:
            raise InputError(f"{self.label}: {self.problem}")
        if self.path.suffix.lower() == PARQUET:
            raise InputError(f"{self.label}: a Parquet table is no text. Name the field to check.")
        with reading(self.label):
            if self.path == STDIN:
                data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
            else:
                with self.path.open("rb") as file:
                    data = file.read(MAX_TEXT_BYTES + 1)
        if len(data) > MAX_TEXT_BYTES:
            raise InputError(
                f"{self.label}: over {MAX_TEXT_BYTES // 2**20} MiB, too large for one text. "
                "Split it or, if it is a table, name the field to check."
            )
        text = decode(data, self.label)
        if self._is_broken_json(text.removeprefix(BOM)):
            raise InputError(
                f"{self.label}: not valid JSON, so its escapes could hide a match. "
                "Mend it or, if it is JSON Lines, name the field to check."
            )
        return text

    def _is_broken_json(self, text: str) -> bool:
        is_meant = self.path.suffix.lower() in _JSON_SUFFIXES or _JSON_START.match(text)
        return bool(is_meant and _JSON_ESCAPE.search(text) and not json_documents(text))


def find_sources(paths: Sequence[Path]) -> list[Source]:
    sources: list[Source] = []
    for path in paths:
        if path == STDIN and sys.stdin is None:
            raise InputError("Standard input is closed. Name a file, or pipe text in.")
        if path != STDIN and path.is_dir():
            # Several folders keep their own names, so that their files stay apart.
            top = Path(path.resolve().name if len(paths) > 1 else "")
            if not (found := list(_walk(path, top))):
                raise InputError(f"{path}: the folder holds no files.")
            sources += found
        else:
            sources.append(Source(path, Path("stdin" if path == STDIN else path.name)))
    return sources


def _walk(folder: Path, name: Path) -> Iterator[Source]:
    with reading(folder):
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    for entry in entries:
        if _SKIPPED.fullmatch(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(Path(entry), name / entry.name)
        else:
            # Reading a named pipe would wait forever, and a link to a folder may lead in a circle.
            problem = "" if entry.is_file() else "not a regular file, or a link to one."
            yield Source(Path(entry), name / entry.name, problem)
