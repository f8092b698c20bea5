"""Writing a run's reports."""

from collections.abc import Callable, Sequence
from pathlib import Path

from hookwright.contracts.suite import Run
from hookwright.host.errors import ConfigError, InputError, PluginError
from hookwright.suite.parts import Catalogue, Choice, Part
from hookwright.suite.report_files import file_of, same, write_report


class Reports:
    """The reports asked for as NAME:FILE, and as NAME alone for the one that is shown."""

    def __init__(
        self, reporters: Catalogue, choices: Sequence[Choice], show: Callable[[str], object]
    ) -> None:
        self._show = show
        self._files: dict[Path, Part] = {}
        for choice in (choice for choice in choices if choice.argument):
            file, reporter = file_of(choice), reporters.find(choice.name)
            file = next((each for each in self._files if same(each, file)), file)
            if self._files.setdefault(file, reporter).name != reporter.name:
                raise InputError(f"{choice.argument}: two reports would be written to this file.")
        shown = dict.fromkeys(choice.name for choice in choices if not choice.argument)
        self._shown = [reporters.find(name) for name in shown]
        if len(shown) > 1:
            raise ConfigError("Only one report can go to stdout. Write NAME:FILE for the others.")

    def write(self, run: Run, fail: Callable[[Exception], None]) -> None:
        """The shown report comes last, so that it can tell of the others' failures."""
        for path, reporter in [*self._files.items(), *((None, each) for each in self._shown)]:
            try:
                text = reporter.call("generate", str, run)
                if path:
                    write_report(path, text)
                else:
                    self._show(text)
            except (PluginError, InputError) as error:
                fail(error)
