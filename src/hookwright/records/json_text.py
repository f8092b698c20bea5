"""JSON as it is written: where its values stand, and changing some and no other byte."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

Steps = tuple[str | int, ...]


class _RepeatedKey(str):
    """Hashes apart from its namesakes, so that a dict keeps the value of each."""

    __hash__ = object.__hash__


def _every_pair(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) == len(pairs):
        return fields
    fields.clear()
    for key, value in pairs:
        fields[_RepeatedKey(key) if key in fields else key] = value
    return fields


_AS_SPELT = json.JSONDecoder(
    object_pairs_hook=_every_pair, parse_int=str, parse_float=str, strict=False
)
_SCALAR = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[^\s"{}\[\],:]+')
_OPENING = re.compile(r"\s*(?=[\[{])")


class Document(NamedTuple):
    """An object or array in a text. Its numbers are strings, so that all their digits are kept."""

    start: int
    end: int
    data: Any


def json_documents(text: str) -> list[Document]:
    """The objects and arrays that make up JSON or JSON Lines, and none for any other text."""
    documents, end = [], 0
    while opening := _OPENING.match(text, end):
        try:
            data, end = _AS_SPELT.raw_decode(text, opening.end())
        except (ValueError, RecursionError):
            return []
        documents.append(Document(opening.end(), end, data))
    return documents if documents and not text[end:].strip() else []


def splice_documents(text: str, documents: list[Document], new: Iterable[Any]) -> str:
    """The text with new data for its documents, or the very same text if all data is the old."""
    parts: list[str] = []
    done = 0
    for (start, end, old), data in zip(documents, new, strict=True):
        if data is not old:
            parts += text[done:start], splice(text[start:end], data)
            done = end
    return "".join(parts) + text[done:] if parts else text


def splice(raw: str, data: Any) -> str:
    """`raw` with the strings of `data`, which has its shape. Dumping would respell 1.10."""
    scalars, only_ascii = _scalars(data), raw.isascii()

    def respelt(token: re.Match[str]) -> str:
        _, value = next(scalars)
        if not isinstance(value, str) or value == _AS_SPELT.raw_decode(token[0])[0]:
            return token[0]
        # Half of a surrogate pair can only be written as an escape.
        return json.dumps(value, ensure_ascii=only_ascii).encode(errors="backslashreplace").decode()

    return _SCALAR.sub(respelt, raw)


def offsets(text: str, document: Document) -> dict[Steps | None, int]:
    """Where the characters of each value start."""
    tokens = _SCALAR.finditer(text, document.start, document.end)
    pairs = zip(_scalars(document.data), tokens, strict=True)
    return {path: token.start() + token[0].startswith('"') for (path, _), token in pairs}


def _scalars(data: Any) -> Iterator[tuple[Steps | None, Any]]:
    """Keys and values in the order in which they are written. A key has no path."""
    stack: list[tuple[Any, Any]] = [((), data)]
    while stack:
        path, value = stack.pop()
        if isinstance(value, dict):
            for key in reversed(value):
                stack += ((*path, key), value[key]), (None, key)
        elif isinstance(value, list):
            stack += reversed([((*path, index), item) for index, item in enumerate(value)])
        else:
            yield path, value
