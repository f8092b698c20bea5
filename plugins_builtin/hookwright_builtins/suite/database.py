"""The queries behind the `sql` storage. Each method is one transaction."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel
from pydantic_core import PydanticSerializationError
from sqlalchemy.exc import SQLAlchemyError

from hookwright import (
    CaseResult,
    ConfigError,
    PluginError,
    Run,
    Totals,
    Trace,
    printable,
    suggest,
)
from hookwright_builtins.suite.tables import connect, parse_url, results, runs, traces

_FILTERS = ("trace_id", "run_id", "agent_name", "model")
_NO_RUN = ""
_ADD_TRACE, _ADD_RESULT = traces.insert(), results.insert()


class Database:
    def __init__(self, location: str, folder: Path) -> None:
        self._url = parse_url(location, folder)
        try:
            with self._explained():
                self._connection = connect(self._url)
        except ImportError:
            raise ConfigError(
                "PostgreSQL needs psycopg. Install hookwright's `postgres` extra."
            ) from None

    def close(self) -> None:
        with self._explained():
            self._connection.close()

    def save_trace(self, trace: Trace) -> None:
        row = _trace_row(trace, _NO_RUN)
        same = (traces.c.trace_id == row["trace_id"]) & (traces.c.run_id == _NO_RUN)
        with self._transaction() as database:
            database.execute(traces.delete().where(same))
            database.execute(_ADD_TRACE, row)

    def list_traces(self, limit: int | None = None, **filters: str | None) -> list[Trace]:
        query = sa.select(traces.c.data).order_by(traces.c.created_at.desc()).limit(limit)
        for key, value in filters.items():
            if key not in _FILTERS:
                raise TypeError(f"Unknown filter `{key}`. {suggest(key, [*_FILTERS, 'limit'])}")
            if value is not None:
                query = query.where(traces.c[key] == printable(value))
        with self._transaction() as database:
            return [Trace(**json.loads(data)) for data in database.scalars(query)]

    def save_run(self, run: Run) -> None:
        row = {
            "run_id": run.run_id,
            "suite_name": printable(run.suite_name),
            "started_at": run.started_at.astimezone(UTC),
            "finished_at": run.finished_at and run.finished_at.astimezone(UTC),
            "data": _json(run, exclude={"results"}),
        }
        with self._transaction() as database:
            database.execute(runs.delete().where(runs.c.run_id == run.run_id))
            database.execute(runs.insert(), row)

    def save_results(self, run_id: str, finished: dict[int, CaseResult]) -> None:
        trace_rows = [_trace_row(each.trace, run_id) for each in finished.values() if each.trace]
        result_rows = [
            {
                "run_id": run_id,
                "position": position,
                "name": printable(result.name),
                "verdict": result.verdict.value,
                "score": result.score,
                "trace_id": result.trace and printable(result.trace.trace_id),
                "data": _json(result, exclude={"trace"}),
            }
            for position, result in finished.items()
        ]
        with self._transaction() as database:
            for statement, rows in ((_ADD_TRACE, trace_rows), (_ADD_RESULT, result_rows)):
                if rows:
                    database.execute(statement, rows)

    def load_run(self, run_id: str) -> Run | None:
        run_id = printable(run_id)
        own_trace = (traces.c.trace_id == results.c.trace_id) & (traces.c.run_id == run_id)
        query = (
            sa.select(results.c.data, traces.c.data)
            .select_from(results.outerjoin(traces, own_trace))
            .where(results.c.run_id == run_id)
            .order_by(results.c.position)
        )
        with self._transaction() as database:
            data = database.scalar(sa.select(runs.c.data).where(runs.c.run_id == run_id))
            if data is None:
                return None
            run = Run(**json.loads(data))
            run.results = [
                CaseResult(**json.loads(result), trace=trace and json.loads(trace))
                for result, trace in database.execute(query)
            ]
        # A run that was killed never wrote its totals.
        run.totals = Totals.of(result.verdict for result in run.results)
        return run

    def list_runs(self, suite_name: str | None) -> list[Run]:
        query = sa.select(runs.c.data).order_by(runs.c.started_at.desc())
        if suite_name is not None:
            query = query.where(runs.c.suite_name == printable(suite_name))
        with self._transaction() as database:
            return [Run(**json.loads(data)) for data in database.scalars(query)]

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        with self._explained(), self._connection.begin():
            yield self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Give the driver's own words, but not the password, the statement or its values."""
        try:
            yield
        except (SQLAlchemyError, OSError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            url = self._url
            for secret in filter(None, [url.password, *url.normalized_query.get("password", ())]):
                cause = cause.replace(secret, "***")
            where = f"{url.database} at {url.host}" if url.host else url.database
            raise PluginError(f"The database {where} cannot be used: {cause}") from None


def _json(model: BaseModel, exclude: set[str] | None = None) -> str:
    try:
        return model.model_dump_json(exclude=exclude, fallback=str)
    except PydanticSerializationError:  # Half of a surrogate pair, which only an escape can hold.
        return json.dumps(model.model_dump(exclude=exclude), default=str)


def _trace_row(trace: Trace, run_id: str) -> dict[str, Any]:
    # `printable`, because PostgreSQL's text cannot hold a NUL. `data` keeps the exact values.
    return {
        "trace_id": printable(trace.trace_id),
        "run_id": run_id,
        "agent_name": printable(trace.agent_name),
        "model": trace.model and printable(trace.model),
        "created_at": trace.created_at.astimezone(UTC),
        "data": _json(trace),
    }
