"""Storing a run as it goes."""

import asyncio

from hookwright.contracts.suite import CaseResult, Run, RunStorageProtocol, Trace
from hookwright.host.errors import ConfigError, PluginError
from hookwright.suite.parts import Part

_RUN_METHODS = [name for name in vars(RunStorageProtocol) if not name.startswith("_")]


class Recorder:
    """Once the storage has failed, the run goes on without it, and `failure` says why."""

    def __init__(self, storage: Part | None, timeout: float) -> None:
        self._storage, self._timeout = storage, timeout
        self._keeps_runs = bool(storage and all(hasattr(storage.value, m) for m in _RUN_METHODS))
        self._waiting: dict[int, CaseResult] = {}
        self._written: asyncio.Event | None = None
        self._turn = asyncio.Lock()
        self._trace_ids: set[str] = set()
        self.failure: PluginError | None = None

    async def open(self, run: Run, baseline: str | None) -> Run | None:
        """Open the storage, and give the run to compare with."""
        await self._ask("setup")
        if baseline and not self._keeps_runs:
            raise ConfigError("A baseline needs a storage that keeps runs, such as `sql`.")
        return await self._baseline(run, baseline) if self._keeps_runs else None

    async def save(self, run: Run, position: int, result: CaseResult) -> None:
        """Return once the result is stored. Results that end together share a transaction."""
        if result.trace:
            if result.trace.trace_id in self._trace_ids:  # It would overwrite another case's.
                result.trace.trace_id = Trace(output_text="").trace_id
            self._trace_ids.add(result.trace.trace_id)
        if not self._storage:
            return
        self._waiting[position] = result
        if self._written:  # The first result of this batch writes them all.
            await self._written.wait()
            return
        written = self._written = asyncio.Event()
        await asyncio.sleep(0)  # Let the cases that are ready join in.
        async with self._turn:
            batch, self._waiting, self._written = self._waiting, {}, None
            if self._keeps_runs:
                await self._try("save_results", run.run_id, batch)
            else:
                for trace in filter(None, (each.trace for each in batch.values())):
                    await self._try("save_trace", trace)
        written.set()

    async def save_run(self, run: Run) -> None:
        if self._keeps_runs:
            await self._try("save_run", run.model_copy(update={"results": []}))

    async def close(self) -> None:
        try:
            await self._ask("close")
        except PluginError as error:
            self.failure = self.failure or error

    async def _baseline(self, current: Run, run_id: str | None) -> Run | None:
        assert self._storage
        if not run_id:
            runs = await self._storage.ask("list_runs", list, self._timeout, current.suite_name)
            run_id = next((run.run_id for run in runs if _covers(run, current)), None)
            if run_id is None:
                return None
        run = await self._ask("load_run", run_id)
        if not isinstance(run, Run):
            raise ConfigError(f"The storage holds no run `{run_id}` to compare with.")
        return run

    async def _try(self, method: str, *arguments: object) -> None:
        if not self.failure:
            try:
                await self._ask(method, *arguments)
            except PluginError as error:
                self.failure = error

    async def _ask(self, method: str, *arguments: object) -> object:
        return self._storage and await self._storage.ask(method, object, self._timeout, *arguments)


def _covers(earlier: Run, current: Run) -> bool:
    """Against a run that left cases out, their regressions would pass for new cases."""
    selects_them = not earlier.tags or (current.tags and set(current.tags) <= set(earlier.tags))
    return bool(earlier.finished_at and selects_them)
