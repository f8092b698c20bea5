"""Where safe text goes. A file or folder is built beside its place, and moved there when whole."""

import os
import stat
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from hookwright.host.errors import InputError
from hookwright.pipeline.sources import PARQUET, Source
from hookwright.records import STDIN

# Names that promise what a copy of the input is not.
_NOT_TEXT = {".xlsx", ".xls", ".ods", ".docx", ".pdf", ".arrow", ".feather", ".db", ".sqlite"}
_NOT_TEXT |= {".gz", ".bz2", ".xz", ".zst", ".zip", PARQUET}


class Joined(ExitStack):
    """One stream for all sources, one after the other."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__()
        self.stream = stream

    def open(self, source: Source) -> AbstractContextManager[BinaryIO]:
        return nullcontext(self.stream)

    def finish(self) -> None:
        self.stream.flush()


class File(Joined):
    def __init__(self, target: Path) -> None:
        ExitStack.__init__(self)
        self._target = target.resolve()
        self._draft = _draft_in(self._target.parent, self)
        self.stream = self.enter_context(self._draft.open("wb"))

    def open(self, source: Source) -> AbstractContextManager[BinaryIO]:
        _keep_private(self._draft, source.path)
        return super().open(source)

    def finish(self) -> None:
        self.stream.flush()
        os.fsync(self.stream.fileno())
        self.stream.close()
        if self._target.exists():
            self._draft.chmod(self._target.stat().st_mode)
        self._draft.replace(self._target)


class Folder(ExitStack):
    """A file for each source."""

    def __init__(self, target: Path) -> None:
        super().__init__()
        self._target = target.resolve()
        # A folder that exists is filled, never replaced: it may be a mount, or a shell's.
        self._fill = self._target.exists()
        self._draft = _draft_in(self._target if self._fill else self._target.parent, self)

    def open(self, source: Source) -> BinaryIO:
        path = self._draft / source.name
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
            for name, original in zip(source.name.parents, source.path.parents, strict=False):
                _keep_private(self._draft / name, original)
        path.touch(exist_ok=False)
        _keep_private(path, source.path)
        return path.open("wb")

    def finish(self) -> None:
        if not self._fill:
            self._draft.replace(self._target)
            return
        for entry in list(self._draft.iterdir()):
            entry.replace(self._target / entry.name)


class Nowhere(ExitStack):
    def open(self, source: Source) -> BinaryIO:
        return Path(os.devnull).open("wb")


Output = Joined | Folder | Nowhere


def open_stream(stream: BinaryIO, sources: Sequence[Source]) -> Output:
    with suppress(OSError, AttributeError):  # Not every stream has a file behind it.
        _check_apart(os.fstat(stream.fileno()), sources)
    return Joined(stream)


def open_output(name: str, paths: Sequence[Path], sources: Sequence[Source]) -> Output:
    target = Path(name)
    wants_folder = (
        target.is_dir()
        or name.endswith(("/", os.sep))
        or any(path.is_dir() for path in paths)
        or (len(paths) > 1 and not target.suffix)
    )
    if wants_folder:
        _check_folder(target, sources)
        return Folder(target)
    if target.exists():
        if not target.is_file():
            raise InputError(f"{target} is not a regular file. Leave the output out to use stdout.")
        _check_apart(target.stat(), sources)
    if target.suffix.lower() in _NOT_TEXT - {source.path.suffix.lower() for source in sources}:
        raise InputError(f"{target}: the output has the format of the input, not {target.suffix}.")
    return File(target)


def _check_folder(target: Path, sources: Sequence[Source]) -> None:
    # An older copy of a file that is withheld now would look like a pass.
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is in the way: the output must be a new or empty folder.")
    for name, count in Counter(source.name for source in sources).items():
        if count > 1:
            raise InputError(f"{count} inputs would be written to {target / name}. Give folders.")


def _check_apart(output: os.stat_result, sources: Sequence[Source]) -> None:
    for source in sources if stat.S_ISREG(output.st_mode) else ():
        with suppress(OSError):  # An input that is missing is reported when it is read.
            if os.path.samestat(output, _stat(source.path)):
                raise InputError(f"The output is also an input, {source.label}. Write elsewhere.")


def _keep_private(copy: Path, original: Path) -> None:
    """Others may do no more with the copy than with the original."""
    mode = _stat(original).st_mode
    if stat.S_ISREG(mode) or stat.S_ISDIR(mode):
        with suppress(PermissionError):  # Some file systems have no modes.
            copy.chmod(copy.stat().st_mode & (mode | stat.S_IRWXU))


def _stat(path: Path) -> os.stat_result:
    return os.fstat(0) if path == STDIN else path.stat()


def _draft_in(place: Path, cleanup: ExitStack) -> Path:
    from tempfile import TemporaryDirectory

    try:
        folder = TemporaryDirectory(prefix=".hookwright-", suffix=".partial", dir=place)
    except OSError as error:
        raise InputError(f"Cannot write in {place}: {error.strerror}.") from None
    return Path(cleanup.enter_context(folder), "draft")
