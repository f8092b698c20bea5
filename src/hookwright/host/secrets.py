"""Keeping secret settings out of messages."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

_PASSWORD = "pass|password|passwd|passphrase|pwd|pin|secret"
_SECRET_KEY = re.compile(
    rf"(?i:(?:{_PASSWORD}|key|token|credential|auth|authorization|cookie)s?)(?![a-z])"
)
_SECRET_NUMBER_KEY = re.compile(rf"(?i)(?:^|_)(?:{_PASSWORD})$")  # Not `max_tokens`.
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s]+)@")
_SHORTEST_SECRET = 4  # Hiding shorter values would garble ordinary words.


def secrets_in(value: object, secret: bool = False) -> Iterator[str]:
    """Values under keys such as `api_key`, pydantic secrets, and passwords in URLs."""
    if isinstance(value, BaseModel):
        value = dict(value)
    if hasattr(value, "get_secret_value"):
        value, secret = value.get_secret_value(), True
    if isinstance(value, Mapping):
        for key, item in value.items():
            is_number = type(item) is int and _SECRET_NUMBER_KEY.search(str(key))
            is_secret = secret or bool(_SECRET_KEY.search(str(key)))
            yield from secrets_in(str(item) if is_number else item, is_secret)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from secrets_in(item, secret)
    elif isinstance(value, str):
        if secret and len(value) >= _SHORTEST_SECRET:
            yield from (value, repr(value)[1:-1], json.dumps(value)[1:-1])  # As it may be quoted.
        yield from _URL_PASSWORD.findall(value)


def masked(value: Any, secrets: Collection[str]) -> Any:
    """A copy of plain data in which no secret shows."""
    if isinstance(value, Mapping):
        return {key: masked(item, secrets) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked(item, secrets) for item in value]
    if not isinstance(value, str):
        return "***" if type(value) is int and str(value) in secrets else value
    for secret in sorted(secrets, key=len, reverse=True):
        value = value.replace(secret, "***")
    return value
