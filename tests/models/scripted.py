"""A model that follows a script, for tests and as a plugin. Each word is one token."""

import asyncio
import os

from hookwright import Model, Response, hookimpl


class Scripted(Model):
    """Gives the replies in turn, or with none left, repeats the prompt. `FAIL` makes it fail."""

    response_fields = ("finish_reason", "logprobs", "tokens", "usage")

    def __init__(self, config=None, replies=()):
        super().__init__(config)
        self.replies = list(replies or self.config.name.split("|") * ("|" in self.config.name))
        self.calls = []

    async def complete(self, prompt, request):
        self.calls.append((prompt, request))
        reply = self.replies.pop(0) if self.replies else prompt
        if reply == "FAIL":
            raise OSError("the line went dead")
        if reply == "DIE":
            os._exit(9)
        await asyncio.sleep(3600 if reply == "HANG" else 0)
        words = reply.split(" ")
        given = words[: request.max_tokens]
        metadata = {
            "finish_reason": "stop" if given == words else "length",
            "logprobs": [-float(len(word)) for word in given],
            "usage": {"prompt_tokens": 1, "completion_tokens": len(given)},
        }
        lengths = {limit: len(" ".join(given[:limit])) for limit in request.prefixes}
        return Response(" ".join(given), metadata, [len(word) for word in given], lengths)


@hookimpl
def models():
    return {"scripted": Scripted}
