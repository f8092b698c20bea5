"""Copies of hook arguments, so that one plugin's changes reach no other."""

from copy import deepcopy
from dataclasses import is_dataclass
from datetime import date, datetime, timedelta
from typing import Any

from pydantic import BaseModel

_IMMUTABLE = {str, bytes, int, float, bool, type(None), date, datetime, timedelta}
_set = object.__setattr__


def private_copy(value: Any) -> Any:
    """Like `deepcopy`, which takes ten times as long on the models that hooks receive."""
    kind = type(value)
    if kind in _IMMUTABLE:
        return value
    if kind is list:
        return [item if type(item) in _IMMUTABLE else private_copy(item) for item in value]
    if kind is dict:
        twin = value.copy()
        for key, item in value.items():
            if (item_kind := type(item)) not in _IMMUTABLE:
                is_empty = (item_kind is list or item_kind is dict) and not item
                twin[key] = item.copy() if is_empty else private_copy(item)
        return twin
    if isinstance(value, BaseModel):
        twin = object.__new__(kind)
        _set(twin, "__dict__", private_copy(value.__dict__))
        _set(twin, "__pydantic_fields_set__", value.__pydantic_fields_set__.copy())
        _set(twin, "__pydantic_extra__", private_copy(value.__pydantic_extra__))
        _set(twin, "__pydantic_private__", private_copy(value.__pydantic_private__))
        return twin
    if is_dataclass(kind) and hasattr(value, "__dict__"):
        twin = object.__new__(kind)
        twin.__dict__.update(private_copy(value.__dict__))
        return twin
    try:
        return deepcopy(value)
    except TypeError:  # A lock, a socket or the like, which can only be shared.
        return value
