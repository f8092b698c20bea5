"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from hookwright.host.errors import InputError, closest
from hookwright.records.json_text import splice
from hookwright.records.table import MalformedError, Row, Table, matching


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Readers disagree on which of two values counts, so the other could pass unseen.
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise MalformedError("an object has the same key twice.")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


class JsonLines(Table):
    def rows(self, lines: Iterator[str]) -> Iterator[Row]:
        rows = super().rows(lines)
        first = list(islice(rows, 1))
        for line, raw in first:
            # Or else the few lines of it that hold a whole object would pass for records.
            if raw.lstrip().startswith("[") or raw.rstrip().endswith(("[", "{", ",")):
                raise InputError(
                    f"{self.path}:{line}: this is one JSON array or document, not JSON Lines. "
                    "Write one {...} on each line, as `jq -c '.[]'` does with an array."
                )
        return chain(first, rows)

    def parse(self, raw: str) -> dict[str, Any]:
        try:
            fields = _DECODER.decode(raw)
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at column {error.pos + 1}"
            raise MalformedError(f"not one JSON object on one line: {cause}.") from None
        except (RecursionError, ValueError):
            raise MalformedError("nested too deeply, or holds too long a number.") from None
        if not isinstance(fields, dict):
            raise MalformedError("not a JSON object. Write one {...} on each line.")
        for field in self.fields:
            if field not in fields:
                key = _key(field, fields)
                fields = {field if name == key else name: value for name, value in fields.items()}
        return fields

    def rewrite(self, raw: str, values: dict[str, Any]) -> str:
        fields = _DECODER.decode(raw)
        return splice(raw, fields | {_key(field, fields): new for field, new in values.items()})


def _key(field: str, fields: dict[str, Any]) -> str:
    keys = [field] if field in fields else matching(field, fields)
    if len(keys) > 1:
        raise MalformedError(f"has more than one field `{field}`.")
    if not keys:  # Keys may be data, so only a near miss is shown.
        near = closest(field, fields)
        advice = f" Did you mean `{near}`?" if near else ""
        raise MalformedError(f"has no field `{field}`.{advice}")
    return keys[0]
