"""The `sql` storage: SQLite or PostgreSQL."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

from hookwright import CaseResult, PluginError, Run, StorageProtocol, Trace, hookimpl

if TYPE_CHECKING:
    from hookwright_builtins.suite.database import Database

T = TypeVar("T")
DEFAULT_FILE = ".hookwright/runs.db"


class SqlStorage:
    """Keeps runs, results and traces in SQLite or PostgreSQL."""

    name = "sql"

    def __init__(self, location: str = DEFAULT_FILE, folder: Path = Path()) -> None:
        self._location, self._folder = location, folder
        self._database: Database | None = None
        self._turn = Lock()  # One connection serves every thread.

    @hookimpl
    def storage_backends(self) -> list[StorageProtocol]:
        return [SqlStorage()]

    def using(self, location: str, folder: Path = Path()) -> SqlStorage:
        """The storage at a file's path or a database's URL."""
        return SqlStorage(location or DEFAULT_FILE, folder)

    async def setup(self) -> None:
        from hookwright_builtins.suite.database import Database  # SQLAlchemy is slow to import.

        if self._database is None:
            self._database = await asyncio.to_thread(Database, self._location, self._folder)

    async def close(self) -> None:
        if self._database is not None:
            await self._call(lambda database: database.close())
            self._database = None

    async def save_trace(self, trace: Trace) -> None:
        await self._call(lambda database: database.save_trace(trace))

    async def load_trace(self, trace_id: str) -> Trace | None:
        return next(iter(await self.list_traces(trace_id=trace_id, limit=1)), None)

    async def list_traces(self, **filters: Any) -> list[Trace]:
        """Newest first. Filter by `trace_id`, `run_id`, `agent_name` or `model`; cut by `limit`."""
        return await self._call(lambda database: database.list_traces(**filters))

    async def save_run(self, run: Run) -> None:
        await self._call(lambda database: database.save_run(run))

    async def save_results(self, run_id: str, results: dict[int, CaseResult]) -> None:
        await self._call(lambda database: database.save_results(run_id, results))

    async def load_run(self, run_id: str) -> Run | None:
        return await self._call(lambda database: database.load_run(run_id))

    async def list_runs(self, suite_name: str | None = None) -> list[Run]:
        """Newest first, without their results."""
        return await self._call(lambda database: database.list_runs(suite_name))

    async def _call(self, action: Callable[[Database], T]) -> T:
        database = self._database
        if database is None:
            raise PluginError("The storage is not open. Await setup() first.")

        def in_turn() -> T:
            with self._turn:
                return action(database)

        return await asyncio.to_thread(in_turn)
