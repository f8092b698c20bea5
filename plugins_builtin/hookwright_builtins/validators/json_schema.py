"""The `json_schema` validator."""

import json
from functools import cached_property
from typing import Any, NoReturn, Self

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.protocols import Validator
from pydantic import Field, model_validator
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from hookwright import ConfigPath, Data, ValidationResult, hookimpl, read_document
from hookwright_builtins.validators.common import plain, verdict


class SchemaSettings(Data):
    inline: dict[str, Any] | None = Field(default=None, alias="schema")
    schema_file: ConfigPath | None = None

    @model_validator(mode="after")
    def _has_one_schema(self) -> Self:
        if self.inline is None and self.schema_file is None:
            raise ValueError("nothing to check: set `schema` or `schema_file`")
        if self.inline is not None and self.schema_file is not None:
            raise ValueError("set `schema` or `schema_file`, not both")
        _ = self.validator  # a bad schema is found at start, not at the first text
        return self

    @cached_property
    def validator(self) -> Validator:
        schema = read_document(self.schema_file) if self.schema_file else self.inline
        if not schema or not isinstance(schema, dict):
            raise ValueError("nothing to check: the schema must be an object with a rule in it")
        draft = validators.validator_for(schema, default=Draft202012Validator)
        try:
            draft.check_schema(schema)
        except SchemaError as error:
            raise ValueError(f"bad schema at {error.json_path}: {error.message}") from None
        resource = Resource.from_contents(schema, default_specification=DRAFT202012)
        _check_references(resource, Registry().resolver_with_root(resource))
        # jsonschema's default registry downloads what it lacks; an empty one cannot.
        return draft(schema, registry=Registry(), format_checker=draft.FORMAT_CHECKER)


def _check_references(resource: Resource[Any], resolver: Any) -> None:
    if isinstance(resource.contents, dict) and (reference := resource.contents.get("$ref")):
        try:
            resolver.lookup(reference)
        except Unresolvable:
            raise ValueError(
                f"`{reference}` is not in this schema, and references are never fetched: "
                "copy it under `$defs`"
            ) from None
    for part in resource.subresources():
        _check_references(part, resolver.in_subresource(part))


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"JSON has no {name}")


def _describe(error: ValidationError) -> str:
    """The broken rule. jsonschema's own messages quote the text, but for `required`."""
    if error.validator == "required":
        return f"{error.json_path}: {error.message}."
    rule = json.dumps(error.validator_value, ensure_ascii=False, default=str)
    shown = f": {rule}" if len(rule) <= 200 else ""
    return f"{error.json_path} breaks `{error.validator}{shown}`."


class JsonSchema:
    """Checks that a text is JSON that fits a JSON Schema."""

    settings: SchemaSettings

    @hookimpl
    def validate(self, text: str) -> ValidationResult:
        try:
            return verdict("json_schema", self._problems(plain(text)))
        except RecursionError:
            return verdict("json_schema", ["The JSON is nested too deeply to check."])

    def _problems(self, text: str) -> list[str]:
        try:
            data = json.loads(text, parse_constant=_refuse_constant)
        except ValueError as error:
            return [f"Not JSON: {error}."]
        return [_describe(error) for error in self.settings.validator.iter_errors(data)]
