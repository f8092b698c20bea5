"""Reading a suite from YAML, TOML, JSON, JSON Lines, CSV or plain lines."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError

from hookwright.contracts.suite import Concurrency, Seconds, TestCase
from hookwright.host.config import Table, read_document
from hookwright.host.errors import InputError, closest, explain
from hookwright.records import read_records

_DOCUMENTS = (".yaml", ".yml", ".toml", ".json")
_TABLES = (".jsonl", ".ndjson", ".csv", ".tsv", ".txt")
_FIELDS = tuple(TestCase.model_fields)
_STEMS = {"expect": "expected_output", "timeout": "timeout_seconds"}
_MOST_PROBLEMS = 10

# Where a case stands, and its fields, or else what is wrong with it.
Entry = tuple[str, dict[str, Any] | str]


def _choices(given: Any) -> Any:
    """Bring each way to write evaluators to a list of NAME and NAME:ARGUMENT."""
    if isinstance(given, str):
        # An argument may hold commas, so it runs to the end of its line.
        return [each.strip() for each in re.findall(r"[^\s,;][^,;:\n]*(?::.*)?", given)]
    if isinstance(given, dict):
        given = [{name: argument} for name, argument in given.items()]
    return list(map(_choice, given)) if isinstance(given, list) else given


def _choice(given: Any) -> Any:
    if isinstance(given, dict) and len(given) == 1:
        [(name, argument)] = given.items()
        if isinstance(argument, dict):
            argument = json.dumps(argument, ensure_ascii=False, default=str)
        if isinstance(argument, str):
            return f"{name}:{argument}"
    return given


class Suite(Table):
    """A suite file. What it leaves out comes from the config."""

    name: str = ""
    agent: Annotated[str | None, BeforeValidator(_choice)] = None
    evaluators: Annotated[list[str], BeforeValidator(_choices)] = Field(default_factory=list)
    timeout_seconds: Seconds | None = None
    concurrency: Concurrency | None = None
    cases: Any  # In the file, a list or the path of a table. Once read, a list of TestCase.


def read_suite(path: Path) -> Suite:
    """The suite in a file. Any fault in it raises before a case has run."""
    if path.suffix.lower() in _DOCUMENTS:
        data = read_document(path)
        try:
            suite = Suite.model_validate(data if isinstance(data, dict) else {"cases": data})
        except ValidationError as error:
            raise _refusal([f"{path}: {line}" for line in explain(error, Suite)]) from None
    else:
        suite = Suite(cases=path.name)
    if isinstance(suite.cases, str):
        entries = _rows(path.parent / suite.cases)
    elif isinstance(suite.cases, list):
        entries = _items(path, suite.cases)
    else:
        raise InputError(f"{path}: `cases` must be a list of cases, or the path of a table.")
    suite.name = suite.name or path.stem
    suite.cases = _cases(entries)
    return suite


def given_suite(cases: Iterable[TestCase | dict[str, Any]]) -> Suite:
    items = [dict(case) if isinstance(case, TestCase) else case for case in cases]
    return Suite(name="suite", cases=_cases(_items("suite", items)))


def _items(source: object, items: list[Any]) -> Iterator[Entry]:
    for number, item in enumerate(items, 1):
        usable = isinstance(item, dict)
        yield f"{source}: case {number}", item if usable else "write `input_text: ...` here."


def _rows(path: Path) -> Iterator[Entry]:
    if path.suffix.lower() not in _TABLES:
        raise InputError(
            f"{path}: a suite's name ends in {', '.join(_DOCUMENTS)}, "
            f"and that of a table of cases in {', '.join(_TABLES)}."
        )
    for record in read_records(path, field="input_text"):
        try:
            yield f"{path}:{record.line}", record.problem or _row_fields(record.fields)
        except InputError as error:  # A fault of the header, which every row would repeat.
            raise InputError(f"{path}: {error}") from None


def _row_fields(row: dict[str, Any]) -> dict[str, Any] | str:
    """Empty cells are left out, and columns of the user's own go into `metadata`."""
    fields: dict[str, Any] = {}
    own = {}
    for column, value in row.items():
        field = _field_of(column)
        if field is None:
            own[column] = value
        elif field in fields:
            raise InputError(f"two columns stand for `{field}`. Remove one.")
        elif field == "input_text" or not isinstance(value, str) or value.strip():
            is_text = field in ("name", "input_text", "expected_output")
            fields[field] = str(value) if is_text and type(value) is int else value
    for column in own:
        for stem, meant in _STEMS.items():
            # Beside the real field, a column such as `expected_tool` is the user's own.
            if stem in column.lower() and meant not in map(_field_of, row):
                raise _near_miss(column, meant)
    metadata = fields.get("metadata") or {}
    try:
        return fields | {
            "metadata": own | (json.loads(metadata) if isinstance(metadata, str) else metadata)
        }
    except (ValueError, TypeError, RecursionError):
        return "`metadata` must be a JSON object."


@lru_cache(maxsize=1024)
def _field_of(column: str) -> str | None:
    key = re.sub(r"[\s-]+", "_", column.strip().lower())
    if key in _FIELDS:
        return key
    # As metadata, a misspelt column would silently stop being checked.
    begun = (field for field in _FIELDS if len(key) > 2 and field.startswith(key))
    if meant := next(begun, None) or closest(key, _FIELDS, cutoff=0.85):
        raise _near_miss(column, meant)
    return None


def _near_miss(column: str, meant: str) -> InputError:
    return InputError(f"the column `{column}` looks like `{meant}`. Use that name, or another.")


def _cases(entries: Iterable[Entry]) -> list[TestCase]:
    cases: list[TestCase] = []
    places: dict[str, str] = {}
    problems: list[str] = []
    for number, (place, fields) in enumerate(entries, 1):
        case = [fields] if isinstance(fields, str) else _case(fields, number)
        if isinstance(case, list):
            problems += [f"{place}: {problem}" for problem in case]
        elif case.name in places:
            problems.append(f"{place}: has the same `name` as {places[case.name]}. Rename one.")
        else:
            places[case.name] = place
            cases.append(case)
    if problems:
        raise _refusal(problems)
    return cases


def _case(given: dict[str, Any], number: int) -> TestCase | list[str]:
    fields = {"name": f"case {number}"} | {k: v for k, v in given.items() if v is not None}
    if isinstance(tags := fields.get("tags"), str):
        fields["tags"] = [tag.strip() for tag in re.split("[,;]", tags) if tag.strip()]
    if "evaluators" in fields:
        fields["evaluators"] = _choices(fields["evaluators"])
    try:
        case = TestCase.model_validate(fields)
    except ValidationError as error:
        # YAML reads no, 1.10 and 010 as something else, and the spelling is lost by now.
        hint = ("valid string.", "valid string. Put it in quotes.")
        return [line.replace(*hint) for line in explain(error, TestCase)]
    return case if "input_text" in fields else ["`input_text` is required."]


def _refusal(problems: list[str]) -> InputError:
    rest = len(problems) - _MOST_PROBLEMS
    return InputError("\n".join(problems[:_MOST_PROBLEMS] + [f"And {rest:,} more."] * (rest > 0)))
