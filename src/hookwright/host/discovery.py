"""From a config to candidates, in call order: references, files, entry points, built-ins."""

from __future__ import annotations

import glob
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from hookwright.host.candidates import Candidate
from hookwright.host.config import PluginsConfig
from hookwright.host.contract import Contract
from hookwright.host.errors import suggest, warn
from hookwright.host.metadata import canonical

# A built-in's name, with its reference, its hooks, and whether it is on by default.
Builtins = Mapping[str, tuple[str, str, bool]]

_RENAMED = re.compile(r"\s*([\w.-]+)\s*=\s*(.+)")
_REFERENCE = re.compile(r"(.+?)(?::([\w.]+))?")
_MODULE = re.compile(r"\w+(\.\w+)*")


class Discovery:
    """Faults of the config are gathered in `faults`, so that all can be reported at once."""

    def __init__(self, config: PluginsConfig, contract: Contract, builtins: Builtins) -> None:
        self.config = config
        self.contract = contract
        self.builtins = {canonical(name): entry for name, entry in builtins.items()}
        self.faults: list[str] = []

    def candidates(self) -> list[Candidate]:
        config = self.config
        outside: list[Candidate] = []
        if config.enabled:
            outside += self.files(config.plugin_files)
            if config.auto_discover:
                outside += self.entry_points(self.contract.project)
        named = [found for text in config.load if (found := self.reference(text, outside))]
        files = Counter(each.module for each in named if each.path and not each.renamed)
        for each in named:
            if files[each.module] > 1 and each.attribute and not each.renamed:
                each.name += f".{each.attribute}"
        # Settings for a built-in that is not loaded would otherwise be a check that never runs.
        wanted = {canonical(name) for name in config.settings}
        wanted -= {canonical(each.name) for each in (*named, *outside)}
        builtins = [
            self._builtin(name, lazy=default and name not in wanted)
            for name, (_, _, default) in self.builtins.items()
            if default or name in wanted
        ]
        return [*named, *outside, *builtins]

    def entry_points(self, group: str) -> list[Candidate]:
        from hookwright.host.entry_points import find_entry_points

        return find_entry_points(group, self.contract)

    def files(self, patterns: Iterable[str]) -> list[Candidate]:
        matches = {pattern: sorted(self._matching(pattern)) for pattern in patterns}
        empty = [
            f"`plugin_files`: `{pattern}` matches no Python file in {self.config.folder}."
            for pattern, paths in matches.items()
            if not paths
        ]
        for message in empty:
            (self.faults.append if len(empty) == len(matches) else warn)(message)
        paths = list(dict.fromkeys(path.resolve() for each in matches.values() for path in each))
        neighbours = frozenset(map(str, paths))
        return [
            Candidate(name, "file", str(path), may_be_empty=True, neighbours=neighbours)
            for path, name in zip(paths, _distinct_names(paths), strict=True)
        ]

    def reference(self, text: str, known: Iterable[Candidate] = ()) -> Candidate | None:
        """A built-in's name, `pkg.mod`, `pkg.mod:Class` or `dir/file.py:Class`, after `NAME =`."""
        if renamed := _RENAMED.fullmatch(text):
            found = self.reference(renamed[2], known)
            return found and replace(found, name=renamed[1], renamed=True)
        text = text.strip()
        if canonical(text) in self.builtins:
            return self._builtin(canonical(text), lazy=False)
        if not self.config.enabled:
            return None
        known = list(known)
        namesakes = [each for each in known if canonical(each.name) == canonical(text)]
        if len(namesakes) == 1:
            return replace(namesakes[0], may_be_empty=False)
        parts = _REFERENCE.fullmatch(text)
        module, attribute = (parts[1], parts[2] or "") if parts else ("", "")
        if module.lower().endswith(".py"):
            path = (self.config.folder / Path(module).expanduser()).resolve()
            if path.is_file():
                name, aliases = _stem(path), {text, attribute}
                return Candidate(name, "reference", str(path), attribute, aliases=aliases)
            fault = f"there is no file {path}."
        elif _MODULE.fullmatch(module) and _is_importable(module.partition(".")[0]):
            return Candidate(attribute or module, "reference", module, attribute)
        else:
            names = [*self.builtins, *(each.name for each in known)]
            fault = f"`{text}` is no built-in, module or Python file. {suggest(text, names)}"
        (warn if text in self.config.optional else self.faults.append)(f"`load`: {fault}")
        return None

    def _builtin(self, name: str, *, lazy: bool) -> Candidate:
        reference, hooks, _ = self.builtins[name]
        module, _, attribute = reference.partition(":")
        groups = frozenset(hooks.split()) if lazy else None
        return Candidate(name, "built-in", module, attribute, hooks=groups or None)

    def _matching(self, pattern: str) -> Iterator[Path]:
        literal = self.config.folder / Path(pattern).expanduser()
        patterns = [str(Path(pattern).expanduser())]
        root = self.config.folder
        if literal.is_dir():
            patterns, root = ["*.py", "*/__init__.py"], literal
        for each in patterns:
            # Unlike Path.glob, this leaves hidden files out and takes absolute patterns.
            for match in glob.glob(each, root_dir=root, recursive=True):  # noqa: PTH207
                if match.endswith(".py") and (root / match).is_file():
                    yield root / match


def _is_importable(package: str) -> bool:
    try:  # `keyword` is a misspelling of a built-in, and no plugin in the standard library.
        return package not in sys.stdlib_module_names and find_spec(package) is not None
    except ValueError:  # It is in sys.modules, without a spec.
        return True


def _stem(path: Path) -> str:
    return path.parent.name if path.stem == "__init__" else path.stem


def _distinct_names(paths: list[Path]) -> list[str]:
    """Stems, each qualified by as many folders as it takes to tell it from the others."""
    parts = [(p.parent if p.stem == "__init__" else p.with_suffix("")).parts for p in paths]
    names = [each[-1] for each in parts]
    for depth in range(2, max(map(len, parts), default=0)):
        uses = Counter(map(canonical, names))
        names = [
            "/".join(each[-depth:]) if uses[canonical(name)] > 1 else name
            for name, each in zip(names, parts, strict=True)
        ]
    return names
