"""Copies of cases and results that are safe to store, to report and to show to plugins."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from functools import lru_cache
from math import isfinite
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from hookwright.contracts.suite import (
    CaseResult,
    EvalResult,
    ModelCall,
    TestCase,
    ToolCall,
    Trace,
    Verdict,
)
from hookwright.guardrail import Guardrail
from hookwright.host.errors import PLUGIN_FAULTS, PluginError, explain

if TYPE_CHECKING:
    from hookwright.manager import PluginManager

Model = TypeVar("Model", bound=BaseModel)

MAX_DEPTH = 50
_FREE_FORM = {"metadata", "tool_input", "tool_output"}
_KEPT = {"trace_id", "verdict"}
_CALLS: dict[str, type[BaseModel]] = {"model_calls": ModelCall, "tool_calls": ToolCall}


class Redactor:
    """What cannot be made safe is withheld, and its case is an error.

    With redaction off it still copies, to plain data that every storage and reporter can write.
    """

    def __init__(self, manager: PluginManager, *, enabled: bool) -> None:
        self._guardrail = Guardrail(manager) if enabled else None
        try:
            self._scanned(None)  # A plugin that has failed already raises even for no data.
        except PluginError as error:
            raise PluginError(
                f"The suite was not run, as its traces could not be redacted.\n{error}"
            ) from None
        # An input comes up again in its trace, and names and reasons in every case.
        self._text = lru_cache(maxsize=1024)(self._scanned)

    def text(self, text: str) -> str:
        try:
            return str(self._text(text))
        except PluginError as error:
            return _withheld(error)

    def case(self, case: TestCase, number: int) -> TestCase | CaseResult:
        """The safe copy of a case or, if there can be none, the result of not running it."""
        try:
            safe = self._model(case, TestCase)
        except PluginError as error:
            nameless = TestCase(name=f"case {number}")
            return CaseResult(test_case=nameless, verdict=Verdict.ERROR, error=_withheld(error))
        if safe.name != case.name:  # Two names may now read the same.
            safe.name += f" (case {number})"
        return safe

    def result(self, result: CaseResult, safe_case: TestCase) -> CaseResult:
        try:
            return CaseResult(
                test_case=safe_case,
                verdict=result.verdict,
                score=result.score,
                error=result.error and self._text(result.error),
                trace=result.trace and self._model(result.trace, Trace),
                evaluations=[self._model(each, EvalResult) for each in result.evaluations],
                seconds=result.seconds,
            )
        except PluginError as error:
            return CaseResult(test_case=safe_case, verdict=Verdict.ERROR, error=_withheld(error))

    def _model(self, model: BaseModel, kind: type[Model]) -> Model:
        fields = {
            name: self._field(name, value)
            for name, value in vars(model).items()
            if name in kind.__pydantic_fields__  # A subclass's own fields have no place to go.
        }
        # Only an id that the adapter chose is scanned, as a random one may look like a secret.
        chosen = "trace_id" in model.model_fields_set
        if chosen and self._text(fields["trace_id"]) != fields["trace_id"]:
            del fields["trace_id"]
        try:
            return kind(**fields)
        except ValidationError as error:  # Its lists were filled after it was validated.
            problems = " ".join(explain(error, kind))
            raise PluginError(f"The {kind.__name__} is not valid: {problems}") from None

    def _field(self, name: str, value: Any) -> Any:
        if name in _FREE_FORM:
            plain = _plain(value)
            return plain and self._scanned(plain)
        if name in _CALLS:
            return [self._call(call, _CALLS[name]) for call in value]
        if isinstance(value, list):
            return [self._text(_string(item)) for item in value]
        return self._text(value) if isinstance(value, str) and name not in _KEPT else value

    def _call(self, call: object, kind: type[Model]) -> Model:
        if not isinstance(call, kind):
            raise PluginError(f"The trace holds a {type(call).__name__} for a {kind.__name__}.")
        return self._model(call, kind)

    def _scanned(self, data: Any) -> Any:
        try:
            return self._guardrail.redact_data(data) if self._guardrail else data
        except ValueError as problem:
            raise PluginError(str(problem)) from None


def _withheld(error: PluginError) -> str:
    return f"This is withheld, as no safe copy of it could be made.\n{error}"


def _plain(value: Any, depth: int = 0) -> Any:
    """Any value as JSON's data. It comes before the scan, so that what is written was scanned."""
    if depth > MAX_DEPTH:
        raise PluginError(f"Its data is nested over {MAX_DEPTH} levels deep, or holds itself.")
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float) and isfinite(value):
        return float(value)
    if isinstance(value, BaseModel):
        value = dict(value)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {_string(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item, depth + 1) for item in value]
    return _string(value)


def _string(value: object) -> str:
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    try:
        return str(value)
    except PLUGIN_FAULTS:
        return f"<{type(value).__name__}>"
