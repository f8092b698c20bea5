"""JSON Lines: one object a line."""

import json
import re
from typing import Any

from hookwright.host.errors import closest
from hookwright.records.table import MalformedError, Table, matching


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Readers disagree on which of two values counts, so the other could pass unseen.
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise MalformedError("an object has the same key twice.")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_unique)
_PUNCTUATION = re.compile(r"\s*[{:,]\s*")


class JsonLines(Table):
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
        if self.field in fields:
            return fields
        key = self._key(fields)
        return {self.field if name == key else name: value for name, value in fields.items()}

    def _key(self, fields: dict[str, Any]) -> str:
        keys = matching(self.field, fields)
        if len(keys) > 1:
            raise MalformedError(f"has more than one field `{self.field}`.")
        if not keys:  # Keys may be data, so only a near miss is shown.
            near = closest(self.field, fields)
            advice = f" Did you mean `{near}`?" if near else ""
            raise MalformedError(f"has no field `{self.field}`.{advice}")
        return keys[0]

    def rewrite(self, raw: str, value: Any) -> str:
        """Splice the value in: dumping the whole object would respell numbers such as 1.10."""
        wanted = self._key(_DECODER.decode(raw))
        key, end = None, 0
        while key != wanted:
            key, _, end = _next_value(raw, end)
            _, start, end = _next_value(raw, end)
        # Half of a surrogate pair can only be written as an escape.
        dumped = json.dumps(value, ensure_ascii=raw.isascii()).encode(errors="backslashreplace")
        return raw[:start] + dumped.decode() + raw[end:]


def _next_value(raw: str, position: int) -> tuple[Any, int, int]:
    """The key or value after the punctuation at `position`, with its start and end."""
    punctuation = _PUNCTUATION.match(raw, position)
    assert punctuation, "the line has been parsed before"
    value, end = _DECODER.raw_decode(raw, punctuation.end())
    return value, punctuation.end(), end
