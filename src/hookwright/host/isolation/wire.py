"""What crosses between processes: data by value, and everything else as a proxy.

A plugin's own classes never cross, as unpickling one would import the plugin in the host.
"""

from __future__ import annotations

import pickle
import sys
from enum import Enum
from io import BytesIO
from types import BuiltinFunctionType, FunctionType
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from hookwright.host.isolation.proxies import Link, Proxy, Shape

if TYPE_CHECKING:
    from hookwright.host.isolation.channel import Channel

_LIBRARIES = {"pydantic", "pydantic_core", *sys.stdlib_module_names}
_PLAIN: dict[type, Any] = {
    str: str.__str__,
    int: int.__int__,
    float: float.__float__,
    **{kind: kind for kind in (bytes, dict, list, tuple, set, frozenset)},
}


class Writer(pickle.Pickler):
    def __init__(self, channel: Channel) -> None:
        self.buffer = BytesIO()
        super().__init__(self.buffer, pickle.HIGHEST_PROTOCOL)
        self._channel = channel

    def reducer_override(self, value: Any) -> Any:
        """Called for all but the exact built-in scalars and containers."""
        kind = type(value)
        if (value if isinstance(value, type) else kind) in self._channel.data_types:
            return NotImplemented
        if kind in (FunctionType, BuiltinFunctionType) or issubclass(kind, (type, Proxy)):
            link = getattr(value, "__dict__", {}).get("__link__")
            is_stand_in = issubclass(kind, Proxy) or not hasattr(value, "__wrapped__")
            if isinstance(link, Link) and link.channel is self._channel and is_stand_in:
                return _own, (self._channel.handle_of(link),)
            return NotImplemented if self._is_shared(value) else self._export(value)
        if self._is_shared(kind):
            if not _is_data(value):
                return self._export(value)
            self._channel.data_types.add(kind)
            return NotImplemented
        base = next(filter(self._is_shared, kind.__mro__))
        if isinstance(value, BaseException):
            return _foreign_error, (kind.__name__, base, str(value))
        if isinstance(value, Enum):
            return _same, (value.value,)
        if isinstance(value, BaseModel) and base is not BaseModel and issubclass(base, BaseModel):
            return _as_model, (base, {name: getattr(value, name) for name in base.model_fields})
        if plain := next((each for each in _PLAIN if isinstance(value, each)), None):
            return _same, (_PLAIN[plain](value),)
        return self._export(value)

    def _is_shared(self, value: Any) -> bool:
        """Whether the other side has this class or function under the same name."""
        module = getattr(value, "__module__", None) or ""
        package = module.partition(".")[0]
        if package == "__main__" or not (
            package in _LIBRARIES or package in self._channel.packages
        ):
            return False
        found = sys.modules.get(module)
        for part in getattr(value, "__qualname__", "").split("."):
            found = getattr(found, part, None)
        return found is value

    def _export(self, value: object) -> Any:
        shape = Shape.of(value, self._is_shared)
        try:
            name = getattr(value, "name", None) if shape.base else None
        except Exception:  # The host meets the same error when it asks.
            name = None
        return _remote, (self._channel.export(value), shape, name if type(name) is str else None)


class Reader(pickle.Unpickler):
    def __init__(self, data: bytes, channel: Channel) -> None:
        super().__init__(BytesIO(data))
        self._channel = channel

    def find_class(self, module: str, name: str) -> Any:
        if module == __name__ and name in ("_own", "_remote"):
            return self._channel.exported.__getitem__ if name == "_own" else self._channel.adopt
        return super().find_class(module, name)


def _is_data(value: object) -> bool:
    """Data is what compares by its content. A bound method does, but is behaviour."""
    by_content = type(value).__eq__ is not object.__eq__ and not callable(value)
    is_view = type(value).__name__.startswith(("dict_", "mappingproxy", "memoryview"))
    return (by_content and not is_view) or isinstance(value, BaseException | Enum)


def _own(handle: int) -> None:
    """Marks an object that returns to its own process. The reader resolves it."""


def _remote(handle: int, shape: Shape, name: str | None) -> None:
    """Marks an object that stays behind. The reader makes its proxy."""


def _same(value: object) -> object:
    return value


def _as_model(model: type[BaseModel], fields: dict[str, Any]) -> BaseModel:
    return model.model_construct(**fields)


def _foreign_error(name: str, base: type[BaseException], text: str) -> BaseException:
    """An exception with the name and text of one whose class the other side keeps."""
    is_simple = issubclass(base, BaseException) and not issubclass(base, BaseExceptionGroup)
    kind: Any = type(name, (base if is_simple else Exception,), {"__str__": lambda self: text})
    error: BaseException = kind.__new__(kind, text)
    return error
