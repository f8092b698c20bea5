"""Checking a plugin's settings, and keeping the secret ones out of messages."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from hookwright.host.errors import closest, explain, suggest
from hookwright.host.metadata import Metadata

_SECRET_KEY = re.compile(
    r"(?i)(?:key|token|secret|pass|password|passwd|passphrase|pwd|credentials?|auth|authorization"
    r"|cookie)s?(?:$|[_-])"
)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s]+)@")
_SHORTEST_SECRET = 4  # Hiding shorter values would garble ordinary words.


def check_settings(
    config: dict[str, Any], metadata: Metadata, model: type[BaseModel] | None, folder: Path
) -> tuple[BaseModel | None, list[str]]:
    """The filled settings model, if the plugin has one, and every complaint."""
    complaints = _unknown_keys(config, metadata, model)
    known = {key: value for key, value in config.items() if key not in complaints}
    settings, others = None, []
    if model is not None:
        try:
            settings = model.model_validate(known, context={"folder": folder})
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
        for name, field in model.model_fields.items():
            aliases = getattr(field.validation_alias, "choices", [field.validation_alias])
            known |= {name, *(alias for alias in aliases if isinstance(alias, str))}
    # Defaults or an open schema need not list every key, so only a near miss is refused there.
    return {
        key: f"unknown setting `{key}`. {suggest(key, known)}"
        for key in config
        if key not in known and (closed or closest(key, known - config.keys() or known))
    }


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


def secrets_in(value: object, secret: bool = False) -> Iterator[str]:
    """Values under keys such as `api_key`, pydantic secrets, and passwords in URLs."""
    if isinstance(value, BaseModel):
        value = dict(value)
    if hasattr(value, "get_secret_value"):
        value, secret = value.get_secret_value(), True
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from secrets_in(item, secret or bool(_SECRET_KEY.search(str(key))))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from secrets_in(item, secret)
    elif isinstance(value, str):
        if secret and len(value) >= _SHORTEST_SECRET:
            yield value
        yield from _URL_PASSWORD.findall(value)


def masked(value: Any, secrets: Collection[str]) -> Any:
    """A copy of plain data in which no secret shows."""
    if isinstance(value, Mapping):
        return {key: masked(item, secrets) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked(item, secrets) for item in value]
    for secret in sorted(secrets, key=len, reverse=True) if isinstance(value, str) else ():
        value = value.replace(secret, "***")
    return value
