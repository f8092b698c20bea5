"""Checking a plugin's settings."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from hookwright.host.errors import closest, explain, suggest
from hookwright.host.metadata import Metadata


def check_settings(
    config: dict[str, Any], metadata: Metadata, model: type[BaseModel] | None, folder: Path
) -> tuple[BaseModel | None, list[str]]:
    """The filled settings model, if the plugin has one, and every complaint."""
    complaints = _unknown_keys(config, metadata, model)
    known = {key: value for key, value in config.items() if key not in complaints}
    settings = None
    others: list[str] = []
    if model is not None:
        try:
            settings = model.model_validate(
                known, context={"folder": folder}, by_alias=True, by_name=True
            )
            others += _unknown_within(known, settings)
        except ValidationError as error:
            others += explain(error, model)
    if metadata.config_schema:
        others += _against_schema(known, metadata.config_schema)
    return settings, [*complaints.values(), *others]


def _unknown_keys(
    config: dict[str, Any], metadata: Metadata, model: type[BaseModel] | None
) -> dict[str, str]:
    schema = metadata.config_schema or {}
    known = {*schema.get("properties", ()), *(metadata.default_config or ())}
    closed = schema.get("additionalProperties") is False and "patternProperties" not in schema
    if model is not None:
        closed = model.model_config.get("extra") != "allow"
        known |= _spellings(model).keys()
    # Defaults or an open schema need not list every key, so only a near miss is refused there.
    return {
        key: f"unknown setting `{key}`. {suggest(key, known)}"
        for key in config
        if key not in known and (closed or closest(key, known - config.keys() or known))
    }


def _spellings(model: type[BaseModel]) -> dict[str, str]:
    """Each key that the model accepts, with the field that it fills."""
    return {
        key: name
        for name, field in model.model_fields.items()
        for key in (name, *getattr(field.validation_alias, "choices", [field.validation_alias]))
        if isinstance(key, str)
    }


def _unknown_within(given: Any, made: Any, path: str = "") -> Iterator[str]:
    """Keys of nested tables that pydantic dropped, as its models do by default."""
    if isinstance(given, dict) and isinstance(made, BaseModel):
        fields = _spellings(type(made))
        for key, value in given.items():
            if key in fields:
                yield from _unknown_within(value, getattr(made, fields[key]), f"{path}{key}.")
            elif path and made.model_extra is None:
                yield f"unknown setting `{path}{key}`. {suggest(str(key), fields)}"
    elif isinstance(given, dict) and isinstance(made, dict):
        for key in given.keys() & made.keys():
            yield from _unknown_within(given[key], made[key], f"{path}{key}.")
    elif isinstance(given, list) and isinstance(made, list | tuple):
        for index, (one, other) in enumerate(zip(given, made, strict=False)):
            yield from _unknown_within(one, other, f"{path}{index}.")


def _against_schema(config: dict[str, Any], schema: dict[str, Any]) -> Iterator[str]:
    from jsonschema.validators import validator_for
    from referencing import Registry

    checker = validator_for(schema)
    checker.check_schema(schema)
    # An empty registry keeps `$ref` from fetching anything.
    for error in checker(schema, registry=Registry()).iter_errors(config):
        path = ".".join(map(str, error.absolute_path))
        if error.validator == "required":
            yield f"{error.message}."
        else:  # jsonschema's own message quotes the value.
            yield f"`{path or 'settings'}` breaks `{error.validator}: {error.validator_value}`."
