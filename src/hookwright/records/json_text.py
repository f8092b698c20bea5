"""JSON as it is written: where its values stand, and changing some and no other byte."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hookwright.records.table import MalformedError

Steps = tuple[str | int, ...]


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Readers disagree on which of two values counts, so the other could pass unseen.
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise MalformedError("an object has the same key twice.")
    return fields


_AS_SPELT = json.JSONDecoder(
    object_pairs_hook=unique_keys, parse_int=str, parse_float=str, strict=False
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
        except (ValueError, RecursionError, MalformedError):
            return []
        documents.append(Document(opening.end(), end, data))
    return documents if documents and not text[end:].strip() else []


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
