"""The records of a file, as prompts or as saved responses."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from hookwright.contracts.models import Response
from hookwright.host.errors import InputError, explain
from hookwright.host.schema import Data
from hookwright.records import Record

FORMAT_VERSION = 1

# A cell of a CSV file holds a list or an object as JSON.
_IN_CELL = BeforeValidator(lambda value: from_json(value) if isinstance(value, str) else value)


class _Metadata(Data):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    finish_reason: str | None = None
    logprobs: Annotated[list[float] | None, _IN_CELL] = None
    usage: Annotated[dict[str, Any] | None, _IN_CELL] = None


class _Saved(Data):
    model_config = ConfigDict(extra="ignore")

    hookwright_tags: int = Field(default=FORMAT_VERSION, le=FORMAT_VERSION)
    metadata: Annotated[dict[str, Any], _IN_CELL] = Field(default_factory=dict)
    tokens: Annotated[list[int] | None, _IN_CELL] = None
    prefix_lengths: Annotated[dict[int, int], _IN_CELL] = Field(default_factory=dict)
    stopped_at: int | None = None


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
        columns = {name: value for name, value in given.items() if name not in _Saved.model_fields}
        metadata = _Metadata.model_validate(columns | saved.metadata)
    except ValidationError as error:
        raise InputError(" ".join(explain(error, _Saved))) from None
    return Response(text, dict(metadata), saved.tokens, saved.prefix_lengths, saved.stopped_at)
