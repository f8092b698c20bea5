"""Where safe text goes. A file or folder is built beside its place, and moved there when whole."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from hookwright.host.errors import InputError
from hookwright.pipeline.sources import Source
from hookwright.records import STDIN


class Joined(ExitStack):
    """One stream for all sources, one after the other."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__()
        self.stream = stream

    @contextmanager
    def open(self, source: Source) -> Iterator[BinaryIO]:
        yield self.stream

    def finish(self) -> None:
        self.stream.flush()


class File(Joined):
    def __init__(self, target: Path) -> None:
        ExitStack.__init__(self)
        self._target = target.resolve()
        self._draft = _draft_of(self._target, self)
        self.stream = self.enter_context(self._draft.open("wb"))

    def finish(self) -> None:
        self.stream.flush()
        os.fsync(self.stream.fileno())
        self.stream.close()
        _move(self._draft, self._target)


class Folder(ExitStack):
    """A file for each source."""

    def __init__(self, target: Path) -> None:
        super().__init__()
        self._target = target.resolve()
        self._draft = _draft_of(self._target, self)

    def open(self, source: Source) -> BinaryIO:
        path = self._draft / source.name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("xb")

    def finish(self) -> None:
        _move(self._draft, self._target)


class Nowhere(ExitStack):
    def open(self, source: Source) -> BinaryIO:
        return Path(os.devnull).open("wb")


Output = Joined | Folder | Nowhere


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
        if any(_is_same(source.path, target) for source in sources):
            raise InputError(f"{target} is also an input. Write to another file.")
    return File(target)


def _check_folder(target: Path, sources: Sequence[Source]) -> None:
    # An older copy of a file that is withheld now would look like a pass.
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is in the way: the output must be a new or empty folder.")
    for name, count in Counter(source.name for source in sources).items():
        if count > 1:
            raise InputError(f"{count} inputs would be written to {target / name}. Give folders.")


def _is_same(source: Path, target: Path) -> bool:
    if source == STDIN:
        return os.path.samestat(os.fstat(0), target.stat())
    return source.exists() and source.samefile(target)


def _draft_of(target: Path, cleanup: ExitStack) -> Path:
    from tempfile import TemporaryDirectory

    try:
        folder = TemporaryDirectory(prefix=".hookwright-", suffix=".partial", dir=target.parent)
    except OSError as error:
        raise InputError(f"Cannot write in {target.parent}: {error.strerror}.") from None
    return Path(cleanup.enter_context(folder), "draft")


def _move(draft: Path, target: Path) -> None:
    if target.exists():
        draft.chmod(target.stat().st_mode)
    draft.replace(target)
