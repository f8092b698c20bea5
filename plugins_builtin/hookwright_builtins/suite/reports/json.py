"""The whole run as JSON, which `Run(**json.loads(text))` reads back."""

import json

from pydantic_core import to_jsonable_python

from hookwright import Run


def render(run: Run) -> str:
    # ASCII, so that control characters and halves of surrogate pairs are all escapes.
    return json.dumps(run.model_dump(), default=to_jsonable_python) + "\n"
