"""The reporters. Each is a function of a run, imported when it is first asked for."""

from dataclasses import dataclass
from importlib import import_module

from hookwright import ReporterProtocol, Run, hookimpl


@dataclass(frozen=True)
class _Reporter:
    name: str

    def generate(self, run: Run) -> str:
        return str(import_module(f"{__package__}.reports.{self.name}").render(run))


@hookimpl
def reporters() -> list[ReporterProtocol]:
    return [_Reporter(name) for name in ("terminal", "json", "junit", "markdown", "html")]
