"""What a tagger declares that it needs, and the view of a response that follows from it."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from hookwright.contracts.models import PER_TOKEN_FIELDS, Request, Response
from hookwright.host.problems import Breach

RESPONSE_FIELDS = "required_response_metadata_fields"
CONTEXT_FIELDS = "required_context_metadata_fields"

_WORD = re.compile(r"\S+")


class Declared(dict[str, Any]):
    """Fields by name. Reading another is an error, and no KeyError that a default could hide."""

    def __init__(self, method: str, values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self.method = method

    def __missing__(self, name: str) -> Any:
        raise Breach(f"read the undeclared field `{name}`.", f"List it in `{self.method}()`.")

    def get(self, name: str, default: object = None, /) -> Any:
        return self[name]


class Needs(NamedTuple):
    fields: Sequence[str]
    context: Sequence[str]
    text: bool
    limit: int | None

    @property
    def reads_tokens(self) -> bool:
        return self.text or not PER_TOKEN_FIELDS.isdisjoint(self.fields)

    def lack(self, response: Response) -> str | None:
        """What a response is short of, if anything."""
        if self.text and response.text is None:
            return "`text`"
        for name in self.fields:
            if response.read(name) is None:
                return f"`{name}`"
        stop = response.stopped_at
        if stop and self.reads_tokens and (self.limit is None or self.limit > stop):
            return f"more than its first {stop} tokens"
        return None

    def view(self, response: Response) -> Response:
        """Only what was declared, so that tags never depend on what other taggers asked for."""
        if lack := self.lack(response):
            raise Breach(
                f"needs {lack}, which a response does not have.",
                "Generate the responses with `hookwright.tag`, which asks for all that is needed.",
            )
        values = {name: response.read(name) for name in self.fields}
        for name in PER_TOKEN_FIELDS.intersection(values):
            values[name] = values[name][: self.limit]
        tokens = response.tokens if self.text or "tokens" in values else None
        return Response(
            _prefix(response, self.limit) if self.text else None,
            Declared(RESPONSE_FIELDS, values),
            tokens and tokens[: self.limit],
        )


def union(everyone: Collection[Needs]) -> Request:
    """The least that a model must produce to serve them all."""
    limits = [needs.limit for needs in everyone if needs.reads_tokens]
    return Request(
        fields=sorted({name for needs in everyone for name in needs.fields}),
        text=any(needs.text for needs in everyone),
        token_limit=None if None in limits else max(filter(None, limits), default=1),
        prefixes=sorted({needs.limit for needs in everyone if needs.text and needs.limit}),
    )


def check_rows(rows: object, responses: int) -> None:
    """What the hook's return type cannot say. Rows of a wrong type are left to its check."""
    if not isinstance(rows, list):
        return
    if len(rows) != responses:
        raise Breach(
            f"returned {len(rows)} row(s) for {responses} response(s).",
            "Return one row for each, in order. A row may be empty.",
        )
    for row in rows:
        for name, value in row.items() if isinstance(row, dict) else ():
            if isinstance(value, float) and not math.isfinite(value):
                raise Breach(f"returned {value} for `{name}`.", "Leave out a tag without a value.")


def _prefix(response: Response, limit: int | None) -> str | None:
    text = response.text
    if limit is None or text is None:
        return text
    if limit in response.prefix_lengths:
        return text[: response.prefix_lengths[limit]]
    count = response.stopped_at or len(response.tokens or response.read("logprobs") or ())
    if 0 < count <= limit:
        return text
    # Nothing says where its tokens end. A word holds at least one, so none is withheld.
    words = list(islice(_WORD.finditer(text), limit + 1))
    return text[: words[limit - 1].end()] if len(words) > limit else text
