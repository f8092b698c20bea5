"""The records of a file, as prompts or as saved responses."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, WrapValidator
from pydantic_core import from_json

from hookwright.contracts.models import Response
from hookwright.host.errors import InputError, explain
from hookwright.host.schema import Data
from hookwright.records import FORMATS, Record, suffix_of

FORMAT_VERSION = 1
_PLAIN = (".txt", ".md", ".log", "")

# A cell of a CSV file holds a list or an object as JSON.
_IN_CELL = BeforeValidator(lambda value: from_json(value) if isinstance(value, str) else value)


def _or_none(value: object, validate: Callable[[object], object]) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


# A column may mean something else by the name, as a count of `tokens` does. It is then passed
# over, and only a tagger that needs the field refuses the record.
_IF_IT_FITS = WrapValidator(_or_none)


class _Metadata(Data):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    finish_reason: Annotated[str | None, _IF_IT_FITS] = None
    logprobs: Annotated[list[float] | None, _IN_CELL, _IF_IT_FITS] = None
    usage: Annotated[dict[str, Any] | None, _IN_CELL, _IF_IT_FITS] = None


class _Saved(Data):
    model_config = ConfigDict(extra="ignore")

    hookwright_tags: int | None = Field(default=None, le=FORMAT_VERSION)
    metadata: Annotated[dict[str, Any] | None, _IN_CELL, _IF_IT_FITS] = None
    tokens: Annotated[list[int] | None, _IN_CELL, _IF_IT_FITS] = None
    prefix_lengths: Annotated[dict[int, int] | None, _IN_CELL, _IF_IT_FITS] = None
    stopped_at: Annotated[int | None, _IF_IT_FITS] = None


def check_format(path: Path, field: str | None) -> None:
    """Refuse a file whose raw lines would be tagged in place of what was meant."""
    suffix, tables = suffix_of(path), ", ".join(FORMATS)
    if suffix not in FORMATS and (field or suffix not in _PLAIN):
        lines = "--field needs one." if field else "Plain lines need .txt."
        raise InputError(f"{path}: the name of a table ends in {tables}. {lines}")


def as_prompt(record: Record, field: str) -> str:
    prompt = record.fields[field]
    if not isinstance(prompt, str) or not prompt.strip():
        raise InputError(f"`{field}` holds no text.")
    return prompt


def as_response(record: Record, field: str) -> Response:
    """Metadata is read from a `metadata` object, and from columns named as its fields."""
    text = record.fields[field]
    if not isinstance(text, str | None):
        raise InputError(f"`{field}` holds no text.")
    given = {
        name: value
        for name, value in record.fields.items()
        if name != field and value not in (None, "")
    }
    if not given:
        return Response(text)
    given = {"_".join(name.lower().split()): value for name, value in given.items()} | given
    try:
        saved = _Saved.model_validate(given)
    except ValidationError as error:
        raise InputError(" ".join(explain(error, _Saved))) from None
    # The other fields of our own output describe the earlier tagging, not the response.
    columns = {} if saved.hookwright_tags else given
    columns = {name: value for name, value in columns.items() if name not in _Saved.model_fields}
    metadata = dict(_Metadata.model_validate(columns | (saved.metadata or {})))
    return Response(text, metadata, saved.tokens, saved.prefix_lengths or {}, saved.stopped_at)
