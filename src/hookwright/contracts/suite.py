"""What a suite is made of, what a run yields, and the four things that plugins supply to it."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum
from os import urandom
from pathlib import Path
from time import time_ns
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Literal,
    Protocol,
    Self,
    runtime_checkable,
)

from pydantic import Field, FiniteFloat

from hookwright.host.config import ConfigPath, Table
from hookwright.host.schema import Data

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Concurrency = Annotated[int, Field(ge=1, le=1000)]


def _new_id() -> str:
    # The time comes first, so that a database's index grows at one end however large it is.
    return f"{time_ns():016x}{urandom(8).hex()}"


def _now() -> datetime:
    return datetime.now(UTC)


class Verdict(StrEnum):
    """How a check came out, worst first. `error` means that it could not be made."""

    ERROR = "error"
    FAIL = "fail"
    PARTIAL = "partial"
    PASS = "pass"


class TestCase(Data):
    """One input for an agent, and how to judge the answer."""

    __test__: ClassVar[bool] = False  # Or pytest would collect it wherever it is imported.

    name: str
    input_text: str = ""
    expected_output: str | None = None
    tags: list[str] = Field(default_factory=list)
    timeout_seconds: Seconds | None = None
    evaluators: list[str] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)


class ModelCall(Data):
    """One request that an agent made to a model."""

    model: str = ""
    input_text: str = ""
    output_text: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    latency_ms: FiniteFloat = 0.0


class ToolCall(Data):
    """One use that an agent made of a tool."""

    tool_name: str
    tool_input: Any = None
    tool_output: Any = None
    error: str | None = None
    latency_ms: FiniteFloat = 0.0


class Trace(Data):
    """What an agent did with one input. The runner fills in a `latency_ms` left at zero."""

    trace_id: str = Field(default_factory=_new_id)
    agent_name: str = ""
    model: str | None = None
    input_text: str = ""
    output_text: str
    model_calls: list[ModelCall] = Field(default_factory=list)
    tool_calls: list[ToolCall] = Field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    latency_ms: FiniteFloat = 0.0
    metadata: dict[str, Any] = Field(default_factory=dict)
    created_at: datetime = Field(default_factory=_now)


class EvalResult(Data):
    """One evaluator's judgement of one trace."""

    evaluator_name: str
    if TYPE_CHECKING:  # Authors may write the word; pydantic makes a Verdict of it.
        verdict: Verdict | Literal["pass", "fail", "partial", "error"]
    else:
        verdict: Verdict
    score: float = Field(ge=0, le=1)
    reason: str = ""
    metadata: dict[str, Any] = Field(default_factory=dict)


class CaseResult(Data):
    """How one case ended: with the worst of its evaluations, or with an `error` before any."""

    test_case: TestCase
    verdict: Verdict
    score: float = 0.0
    error: str | None = None
    trace: Trace | None = None
    evaluations: list[EvalResult] = Field(default_factory=list)
    seconds: float = 0.0
    previous: Verdict | None = None
    """The verdict of the case with this name in the run's `baseline`."""

    @property
    def name(self) -> str:
        return self.test_case.name


class Totals(Data):
    """How many cases ended with each verdict."""

    passed: int = 0
    failed: int = 0
    partial: int = 0
    errors: int = 0

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> Self:
        count = Counter(verdicts)
        return cls(
            passed=count[Verdict.PASS],
            failed=count[Verdict.FAIL],
            partial=count[Verdict.PARTIAL],
            errors=count[Verdict.ERROR],
        )

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.partial + self.errors


class Run(Data):
    """One pass over a suite. `finished_at` is None until it ends, and for ever if it is killed."""

    version: Literal[1] = 1
    run_id: str = Field(default_factory=lambda: urandom(6).hex())
    suite_name: str
    agent_name: str = ""
    tags: list[str] = Field(default_factory=list)
    """The tags that selected its cases, or none if it ran the whole suite."""
    started_at: datetime = Field(default_factory=_now)
    finished_at: datetime | None = None
    totals: Totals = Field(default_factory=Totals)
    problems: list[str] = Field(default_factory=list)
    """Failures that belong to no one case, such as that of the storage."""
    baseline: "Run | None" = None
    """The earlier run that this one is compared with, without its results."""
    results: list[CaseResult] = Field(default_factory=list)

    @property
    def complete(self) -> bool:
        """Whether every case was judged, and nothing else went wrong."""
        return self.finished_at is not None and not self.problems and not self.totals.errors

    @property
    def passed(self) -> bool:
        return self.complete and 0 < self.totals.passed == self.totals.total


class SuiteConfig(Table):
    """The `[suite]` table: what holds where neither the suite file nor the caller says more."""

    agent: str | None = None
    evaluators: list[str] = Field(default_factory=list)
    timeout_seconds: Seconds = 60
    concurrency: Concurrency = 8
    storage: str | Literal[False] = Field(default="sql", repr=False)  # May hold a password.
    reports: list[str] = Field(default_factory=list)
    redact: bool = True
    folder: ConfigPath = Field(default=Path(), validate_default=True)


@runtime_checkable
class EvaluatorProtocol(Protocol):
    """Judges what an agent did."""

    @property
    def name(self) -> str: ...
    async def evaluate(self, test_case: TestCase, trace: Trace) -> EvalResult: ...


@runtime_checkable
class AdapterProtocol(Protocol):
    """Gives an input to an agent."""

    @property
    def name(self) -> str: ...
    async def invoke(self, input_text: str, **kwargs: Any) -> Trace: ...


@runtime_checkable
class ReporterProtocol(Protocol):
    """Writes up a run."""

    @property
    def name(self) -> str: ...
    def generate(self, run: Run) -> str: ...


@runtime_checkable
class StorageProtocol(Protocol):
    """Keeps traces."""

    async def setup(self) -> None: ...
    async def save_trace(self, trace: Trace) -> None: ...
    async def load_trace(self, trace_id: str) -> Trace | None: ...
    async def list_traces(self, **filters: Any) -> list[Trace]: ...
    async def close(self) -> None: ...


@runtime_checkable
class RunStorageProtocol(StorageProtocol, Protocol):
    """A storage that keeps runs and verdicts too, so that a run can be compared with another."""

    async def save_run(self, run: Run) -> None:
        """Add or update a run. Its results come through `save_results`."""

    async def save_results(self, run_id: str, results: dict[int, CaseResult]) -> None:
        """Add results, with their traces, by their place in the suite: all of them or none."""

    async def load_run(self, run_id: str) -> Run | None: ...
    async def list_runs(self, suite_name: str | None = None) -> list[Run]:
        """Newest first. Their results may be left out."""
