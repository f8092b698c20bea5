"""Evaluators that compare an answer with what the case expects."""

import json
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from hookwright import ConfigError, EvalResult, EvaluatorProtocol, TestCase, Trace, hookimpl

# Gives what is wrong with an answer, or "". It never quotes the answer: a piece of a secret
# would get past redaction.
Check = Callable[[str], str]


def judgement(name: str, problem: str) -> EvalResult:
    if problem:
        return EvalResult(evaluator_name=name, verdict="fail", score=0, reason=problem)
    return EvalResult(evaluator_name=name, verdict="pass", score=1)


@dataclass(frozen=True)
class _Comparison:
    """Checks against its argument, or else against the case's `expected_output`."""

    name: str
    prepare: Callable[[str, Path], Check]
    folder: Path = Path()
    check: Check | None = None

    @property
    def reads_expected_output(self) -> bool:
        return self.check is None

    def using(self, argument: str, folder: Path) -> Self:
        check = self._prepared(argument, folder) if argument else None
        return replace(self, folder=folder, check=check)

    async def evaluate(self, test_case: TestCase, trace: Trace) -> EvalResult:
        check = self.check or self._prepared(test_case.expected_output, self.folder)
        return judgement(self.name, check(trace.output_text))

    def _prepared(self, expected: str | None, folder: Path) -> Check:
        if expected is None:
            raise ConfigError(f"`{self.name}` needs an `expected_output`, or {self.name}:VALUE.")
        try:
            return self.prepare(expected, folder)
        except ValidationError as error:
            cause = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise ConfigError(f"`{self.name}`: {cause}.") from None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip()


def _exact(expected: str, folder: Path) -> Check:
    wanted = _plain(expected)

    def check(answer: str) -> str:
        answer = _plain(answer)
        if answer == wanted:
            return ""
        if answer.casefold().split() == wanted.casefold().split():
            return "The answer differs only in letter case or spacing."
        return "The answer is not the expected text."

    return check


# The others are the validators of the same purpose, imported when a suite first needs them.


def _validating(validator: Any, settings: object) -> Check:
    validator.settings = settings
    return lambda answer: "" if (result := validator.validate(answer)).passed else result.details


def _contains(term: str, folder: Path) -> Check:
    from hookwright_builtins.validators.terms import RequiredTerms, TermSettings

    if not term.strip():
        raise ConfigError("`contains` was given no text to look for.")
    return _validating(RequiredTerms(), TermSettings(terms=[term], whole_words=False))


def _regex(pattern: str, folder: Path) -> Check:
    from hookwright_builtins.validators.pattern import Pattern, PatternSettings

    return _validating(Pattern(), PatternSettings(must_match=[pattern]))


def _json_schema(schema: str, folder: Path) -> Check:
    from hookwright_builtins.validators.json_schema import JsonSchema, SchemaSettings

    if not schema.lstrip().startswith("{"):
        return _validating(JsonSchema(), SchemaSettings(schema_file=folder / schema))
    try:
        inline = json.loads(schema)
    except ValueError as error:
        raise ConfigError(f"`json_schema`: the schema is not JSON: {error}.") from None
    return _validating(JsonSchema(), SchemaSettings(schema=inline))


@hookimpl
def evaluators() -> list[EvaluatorProtocol]:
    return [
        _Comparison("exact", _exact),
        _Comparison("contains", _contains),
        _Comparison("regex", _regex),
        _Comparison("json_schema", _json_schema),
    ]
