"""A model that says the last line of its prompt back in lower case. Each word is a token."""

from hookwright import Model, Request, Response, hookimpl


class Parrot(Model):
    response_fields = ("finish_reason",)

    async def complete(self, prompt: str, request: Request) -> Response:
        words = prompt.splitlines()[-1].lower().split()
        said = words[: request.max_tokens]
        return Response(" ".join(said), {"finish_reason": "stop" if said == words else "length"})


@hookimpl
def models() -> dict[str, type[Model]]:
    return {"parrot": Parrot}
