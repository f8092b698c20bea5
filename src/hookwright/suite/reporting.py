"""Writing a run's reports."""

from collections.abc import Callable, Sequence
from pathlib import Path

from hookwright.contracts.suite import Run
from hookwright.host.errors import ConfigError, InputError, PluginError
from hookwright.suite.parts import Catalogue, Choice, Part


class Reports:
    """The reports asked for as NAME:FILE, and as NAME alone for the one that is shown."""

    def __init__(
        self,
        reporters: Catalogue,
        choices: Sequence[Choice],
        inputs: Sequence[Path],
        show: Callable[[str], object],
    ) -> None:
        self._show = show
        self._files: dict[Path, Part] = {}
        for name, file, folder in choices:
            if not file:
                continue
            path = (folder / Path(file).expanduser()).resolve()
            if path in map(Path.resolve, inputs):
                raise InputError(
                    f"{file}: the report would overwrite the suite. Name another file."
                )
            reporter = reporters.find(name)
            if self._files.setdefault(path, reporter).name != reporter.name:
                raise InputError(f"{file}: two reports would be written to this file.")
        shown = dict.fromkeys(choice.name for choice in choices if not choice.argument)
        self._shown = [reporters.find(name) for name in shown]
        if len(shown) > 1:
            raise ConfigError("Only one report can go to stdout. Write NAME:FILE for the others.")

    def clear(self) -> None:
        """Find a bad path before the run, and leave no old report to stand for a run that dies."""
        for path in self._files:
            _write(path, "")

    def write(self, run: Run, fail: Callable[[Exception], None]) -> None:
        """The shown report comes last, so that it can tell of the others' failures."""
        for path, reporter in [*self._files.items(), *((None, each) for each in self._shown)]:
            try:
                text = reporter.call("generate", str, run)
                if path:
                    _write(path, text)
                else:
                    self._show(text)
            except (PluginError, InputError) as error:
                fail(error)


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise InputError(f"{path}: the report cannot be written: {error.strerror}.") from None
