"""The library's way to run a suite, which `hookwright test` takes too."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from hookwright.config import Config
from hookwright.contracts.suite import Run, SuiteConfig, TestCase
from hookwright.host.errors import ConfigError, explain
from hookwright.manager import PluginManager
from hookwright.suite.cases import given_suite, read_suite
from hookwright.suite.execution import Execution
from hookwright.suite.plan import Plan, select
from hookwright.suite.report_files import clear_reports

Progress = Callable[[int, str], AbstractContextManager[Callable[[int], None]]]


@contextmanager
def _no_progress(total: int, label: str) -> Iterator[Callable[[int], None]]:
    yield lambda steps: None


def run_suite(
    suite: str | PathLike[str] | Iterable[TestCase | dict[str, Any]],
    manager: PluginManager | None = None,
    *,
    agent: str | Callable[[str], Any] | None = None,
    evaluators: Sequence[str] = (),
    reports: Sequence[str] = (),
    storage: str | PathLike[str] | Literal[False] | None = None,
    name: str | None = None,
    tags: str | Sequence[str] = (),
    baseline: str | None = None,
    concurrency: int | None = None,
    timeout_seconds: float | None = None,
    redact: bool | None = None,
    show: Callable[[str], object] = print,
    progress: Progress = _no_progress,
) -> Run:
    """Run the cases in a file or a list, and give the run as it was stored and reported.

    Arguments outrank the suite file, which outranks the config; their evaluators and reports add
    up. What stops the run from starting raises. What fails after that is in the `Run`.
    """
    _refuse_running_loop()
    path = Path(suite) if isinstance(suite, str | PathLike) else None
    named = [agent if isinstance(agent, str) else None, evaluators, storage]
    clear_reports(reports or (), named, path, manager.config if manager else Config())
    options = {
        "agent": None if callable(agent) else agent,
        "evaluators": evaluators,
        "reports": reports,
        "storage": f"sql:{fspath(storage)}" if isinstance(storage, PathLike) else storage,
        "concurrency": concurrency,
        "timeout_seconds": timeout_seconds,
        "redact": redact,
    }
    try:
        given = SuiteConfig.model_validate(options)
    except ValidationError as error:
        raise ConfigError("\n".join(explain(error, SuiteConfig))) from None
    loaded = read_suite(Path(suite)) if isinstance(suite, str | PathLike) else given_suite(suite)
    wanted = {tags} if isinstance(tags, str) else set(tags)
    cases = select(loaded.cases, wanted)
    with ExitStack() as stack:
        manager = manager or stack.enter_context(PluginManager())
        stack.enter_context(manager.pinned())
        plan = Plan(manager, loaded, path, given, agent if callable(agent) else None, show)
        execution = Execution(manager, plan, name or loaded.name, cases, wanted)
        with progress(len(cases), "Testing") as advance:
            asyncio.run(execution.run(baseline, advance))
        return execution.conclude()


def _refuse_running_loop() -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise RuntimeError("run_suite has its own loop. Write `await asyncio.to_thread(run_suite, …)`.")
