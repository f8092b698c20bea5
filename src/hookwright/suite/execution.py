"""The course of one run. Nothing leaves here that has not been through the redactor."""

import asyncio
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from hookwright.contracts.suite import CaseResult, Run, TestCase, Totals, Verdict
from hookwright.host.errors import PluginError
from hookwright.manager import PluginManager
from hookwright.suite.plan import Plan
from hookwright.suite.recording import Recorder
from hookwright.suite.redaction import Redactor
from hookwright.suite.threads import AbandonableThreads


class Execution:
    def __init__(
        self, manager: PluginManager, plan: Plan, name: str, cases: list[TestCase], tags: set[str]
    ) -> None:
        self._hook, self._plan, self._cases = manager.hook, plan, cases
        self._redactor = redactor = Redactor(manager, enabled=plan.redact)
        self._recorder = Recorder(plan.storage, manager.timeout)
        self._safe = [_shared(case, redactor.case(case, n)) for n, case in enumerate(cases, 1)]
        self._previous: dict[tuple[str, str], Verdict] = {}
        self._results: dict[int, CaseResult] = {}
        self._run = Run(
            suite_name=redactor.text(name),
            agent_name=redactor.text(str(getattr(plan.agent.value, "name", plan.agent.name))),
            tags=sorted(map(redactor.text, tags)),
            problems=[redactor.text(problem) for problem in plan.problems],
        )

    async def run(self, baseline: str | None, advance: Callable[[int], None]) -> None:
        asyncio.get_running_loop().set_default_executor(AbandonableThreads())
        run, recorder = self._run, self._recorder
        try:
            await self._begin(baseline)
            waiting = iter(range(len(self._cases)))
            async with asyncio.TaskGroup() as workers:
                for _ in self._cases[: self._plan.concurrency]:
                    workers.create_task(self._work(waiting, advance))
            run.results = [self._results[position] for position in range(len(self._cases))]
            run.totals = Totals.of(result.verdict for result in run.results)
            run.finished_at = datetime.now(UTC)
            await recorder.save_run(run)
        finally:
            await recorder.close()

    def conclude(self) -> Run:
        run = self._run
        if failure := self._recorder.failure:
            self._note(PluginError(f"The run is not stored in full. {failure}"))
        self._plan.reports.write(run, self._note)
        self._hook.on_suite_end(suite_name=run.suite_name, run=run)
        return run

    async def _begin(self, baseline: str | None) -> None:
        if earlier := await self._recorder.open(self._run, baseline):
            self._previous = {_identity(each.test_case): each.verdict for each in earlier.results}
            self._run.baseline = earlier.model_copy(update={"results": [], "baseline": None})
        self._run.started_at = datetime.now(UTC)
        await self._recorder.save_run(self._run)
        self._hook.on_suite_start(suite_name=self._run.suite_name, cases=[*map(_case, self._safe)])

    async def _work(self, waiting: Iterator[int], advance: Callable[[int], None]) -> None:
        for position in waiting:
            safe = self._safe[position]
            case = _case(safe)
            self._hook.on_test_start(test_name=case.name, test_case=case)
            if isinstance(safe, CaseResult):
                result = safe
            else:
                real = await self._plan.examiner.examine(self._cases[position])
                result = self._redactor.result(real, case)
            if previous := self._previous.get(_identity(case)):
                result.previous = previous
            # A case is announced as finished only once it is stored.
            await self._recorder.save(self._run, position, result)
            self._results[position] = result
            self._hook.on_test_end(test_name=case.name, test_case=case, result=result)
            advance(1)

    def _note(self, problem: Exception) -> None:
        self._run.problems.append(self._redactor.text(str(problem)))


def _shared(case: TestCase, safe: TestCase | CaseResult) -> TestCase | CaseResult:
    """Most cases need no redaction, and a large suite should not hold them twice."""
    return case if not case.metadata and vars(case) == vars(safe) else safe


def _case(safe: TestCase | CaseResult) -> TestCase:
    return safe if isinstance(safe, TestCase) else safe.test_case


def _identity(case: TestCase) -> tuple[str, str]:
    """The input counts too, as a numbered name passes to another case when a row is added."""
    return case.name, case.input_text
