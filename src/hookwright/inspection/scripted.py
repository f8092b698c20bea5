"""A model that says what it is told to."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hookwright.contracts.models import Model, ModelConfig, Request, Response

Reply = str | Response | Exception


class ScriptedModel(Model):
    """Answers from a list in order, from a dict by prompt, or by a function of the prompt.

    One string answers every prompt, and a reply that is an exception is raised. Each word counts
    as a token. `prompts` and `requests` record what it was asked.
    """

    def __init__(
        self,
        replies: str | Sequence[Reply] | Mapping[str, Reply] | Callable[[str], Reply],
        **metadata: Any,
    ) -> None:
        """`metadata` adds response fields, or replaces the made-up ones, in each text reply."""
        super().__init__(ModelConfig(provider="scripted", name="scripted"))
        self._replies = replies
        self._metadata = metadata
        self.response_fields = ("finish_reason", "logprobs", "tokens", "usage", *metadata)
        self.prompts: list[str] = []
        self.requests: list[Request] = []

    async def complete(self, prompt: str, request: Request) -> Response:
        self.prompts.append(prompt)
        self.requests.append(request)
        reply = self._reply_to(prompt)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, Response):
            return reply
        response = response_of(reply, prompt, request.max_tokens)
        response.metadata |= self._metadata
        return response

    def _reply_to(self, prompt: str) -> Reply:
        replies, number = self._replies, len(self.prompts)
        if isinstance(replies, str):
            return replies
        if callable(replies):
            return replies(prompt)
        if isinstance(replies, Mapping):
            reply = replies.get(prompt)
        else:
            reply = replies[number - 1] if number <= len(replies) else None
        if reply is None:
            raise self.error(f"has no reply to prompt {number}. Add one to its script.")
        return reply


def response_of(text: str, prompt: str = "", max_tokens: int | None = None) -> Response:
    """A response with every field that the built-in models supply."""
    words = text.split()
    count = len(words[:max_tokens])
    is_cut = count < len(words)
    if is_cut:
        text = text.removesuffix(text.split(maxsplit=count)[-1]).rstrip()
    metadata = {
        "finish_reason": "length" if is_cut else "stop",
        "logprobs": [-0.5] * count,
        "usage": {"prompt_tokens": len(prompt.split()), "completion_tokens": count},
    }
    return Response(text, metadata, list(range(count)))
