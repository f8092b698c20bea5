"""Every hook. The annotations are what the type checker and the host both hold plugins to."""

# mypy: disable-error-code="empty-body"

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, ParamSpec, TypeVar

import pluggy

from hookwright.contracts.detection import AdapterFactory, DetectorLike
from hookwright.contracts.models import ModelProvider, Response
from hookwright.contracts.policy import TemplateLike
from hookwright.contracts.review import CritiqueResult, TextResult, ValidationResult
from hookwright.contracts.suite import (
    AdapterProtocol,
    CaseResult,
    EvaluatorProtocol,
    ReporterProtocol,
    Run,
    StorageProtocol,
    TestCase,
)

hookspec = pluggy.HookspecMarker("hookwright")
hookimpl = pluggy.HookimplMarker("hookwright")


@hookspec
async def critique(*, text: str, result: TextResult) -> CritiqueResult:
    """Advise on a text. `result` holds its history."""


@hookspec
async def validate(*, text: str, result: TextResult) -> ValidationResult:
    """Decide whether a text passes. `result` holds its history."""


@hookspec
def detectors() -> list[DetectorLike]:
    """Offer detectors: objects with `detect(text)`, patterns, or `(name, tag, regex)` tuples."""


@hookspec
def adapters() -> dict[str, AdapterFactory]:
    """Offer classes, by name, that take a guardrail and wrap tools with it."""


@hookspec
def policy_templates() -> dict[str, TemplateLike]:
    """Offer policies, by name."""


@hookspec
def tag_batch(*, responses: list[Response]) -> list[dict[str, float]]:
    """Give one row of tags for each response."""


@hookspec
def models() -> dict[str, ModelProvider]:
    """Offer model providers, by name."""


@hookspec
def evaluators() -> list[EvaluatorProtocol]:
    """Offer evaluators, which judge an agent's answer to a test case."""


@hookspec
def agent_adapters() -> list[AdapterProtocol]:
    """Offer adapters, which invoke an agent."""


@hookspec
def reporters() -> list[ReporterProtocol]:
    """Offer reporters, which turn a run into text."""


@hookspec
def storage_backends() -> list[StorageProtocol]:
    """Offer places to keep traces."""


@hookspec
def on_suite_start(*, suite_name: str, cases: list[TestCase]) -> None:
    """A suite is about to run."""


@hookspec
def on_suite_end(*, suite_name: str, run: Run) -> None:
    """A suite has run."""


@hookspec
def on_test_start(*, test_name: str, test_case: TestCase) -> None:
    """A case is about to run."""


@hookspec
def on_test_end(*, test_name: str, test_case: TestCase, result: CaseResult) -> None:
    """A case has run."""


if TYPE_CHECKING:
    from hookwright.host.hooks import AsyncHook, Hook

    P = ParamSpec("P")
    T = TypeVar("T")

    def _sync(spec: Callable[P, T]) -> Hook[P, T]: ...
    def _async(spec: Callable[P, Awaitable[T]]) -> AsyncHook[P, T]: ...

    class Hooks:
        """The type of `manager.hook`."""

        critique = _async(critique)
        validate = _async(validate)
        detectors = _sync(detectors)
        adapters = _sync(adapters)
        policy_templates = _sync(policy_templates)
        tag_batch = _sync(tag_batch)
        models = _sync(models)
        evaluators = _sync(evaluators)
        agent_adapters = _sync(agent_adapters)
        reporters = _sync(reporters)
        storage_backends = _sync(storage_backends)
        on_suite_start = _sync(on_suite_start)
        on_suite_end = _sync(on_suite_end)
        on_test_start = _sync(on_test_start)
        on_test_end = _sync(on_test_end)
