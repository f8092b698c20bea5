"""The files that reports go to: emptied before anything can fail, and never one that is needed."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from hookwright.config import CONFIG_NAMES, Config
from hookwright.host.errors import InputError
from hookwright.suite.parts import Choice

# These may be in use without being named: an agent's modules, the default database, a config.
_NO_REPORT = re.compile(r"\.(py|toml|(db|sqlite3?)(-wal|-shm)?)", re.IGNORECASE)
_WORD = re.compile(r"""[^\s"':,;=\[\]{}]+""")
_PHRASE = re.compile(r"""[^\n"':,;=\[\]{}]+""")  # A path may hold spaces.


def clear_reports(
    reports: Iterable[str],
    options: object,
    suite: Path | None,
    config: Config,
    config_file: Path | None = None,
) -> None:
    """Empty the report files, so that no old report stands for a run that failed to start.

    A file that the other `options`, the suite or the config name is refused. They are searched as
    text, because a suite that cannot be parsed still names its table.
    """
    folder = config.suite.folder
    choices = [Choice.parse(str(text), Path()) for text in reports]
    choices += [Choice.parse(text, folder) for text in config.suite.reports]
    files = [file_of(choice) for choice in choices if choice.argument]
    if not files:
        return
    settings = config.model_dump(exclude={"suite": {"reports"}})
    texts = [(str(options), Path()), (str(settings), folder)]
    if suite and suite.is_file():
        with suppress(OSError):  # Reading the suite will say why.
            texts.append((suite.read_text("utf-8", "replace"), suite.parent))
    inputs = [*filter(None, [suite, config_file]), *map(folder.joinpath, CONFIG_NAMES)]
    faults = []
    for file in files:
        needed = [*inputs, *_mentions(file.name, texts)]
        try:
            if _NO_REPORT.fullmatch(file.suffix) or any(same(file, each) for each in needed):
                raise InputError(
                    f"{file}: the report would overwrite code, a database, the suite, the config, "
                    "or a file that they or an option name. Choose another file."
                )
            write_report(file, "")
        except InputError as fault:  # The other files are still emptied.
            faults.append(str(fault))
    if faults:
        raise InputError("\n".join(faults))


def file_of(report: Choice) -> Path:
    return (report.folder / Path(report.argument).expanduser()).resolve()


def same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):  # One is yet to be made, or is no path at all.
        return os.path.normpath(one.absolute()) == os.path.normpath(other.absolute())


def write_report(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise InputError(f"{path}: the report cannot be written: {error.strerror}.") from None


def _mentions(name: str, texts: list[tuple[str, Path]]) -> Iterator[Path]:
    """The paths in the texts that end in this name."""
    for text, folder in texts:
        if name in text:
            text = text.replace("sqlite:///", ":")
            for found in map(str.strip, {*_WORD.findall(text), *_PHRASE.findall(text)}):
                if found.endswith(name):
                    yield Path.home() / found[2:] if found.startswith("~/") else folder / found
