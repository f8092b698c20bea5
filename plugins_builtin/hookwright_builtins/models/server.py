"""Any OpenAI-compatible server, through the official client."""

from __future__ import annotations

import os
import threading
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, HttpUrl

from hookwright import ConfigError, Model, ModelConfig, Request, Response, hookimpl

if TYPE_CHECKING:
    import asyncio

    from openai import AsyncOpenAI
    from openai.types.chat import ChatCompletion

_COUNTS = ("prompt_tokens", "completion_tokens")


class ServerConfig(ModelConfig):
    name: str = Field(min_length=1)
    base_url: HttpUrl
    api_key_env: str | None = None  # No key is sent unless its variable is named here.
    timeout: float = Field(default=60, gt=0)
    retries: int = Field(default=2, ge=0, le=10)
    limit_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"


class ServerModel(Model):
    """The client lives on a loop of its own, so one pool and one bound serve every caller."""

    response_fields = ("finish_reason", "logprobs", "usage")
    config_schema = ServerConfig
    config: ServerConfig

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        if find_spec("openai") is None:
            raise self.error("needs the `openai` package. Run: pip install 'hookwright[openai]'")
        variable = self.config.api_key_env
        self._key = os.environ.get(variable, "").strip() if variable else None
        if self._key == "":
            raise ConfigError(
                "[model] `api_key_env` must name an environment variable that is set."
            )
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._client: AsyncOpenAI | None = None

    async def complete(self, prompt: str, request: Request) -> Response:
        import asyncio

        with self._lock:
            if self._thread is None:
                self._loop = asyncio.new_event_loop()
                self._slots = asyncio.Semaphore(self.config.concurrency)
                self._closing = asyncio.Event()
                self._thread = threading.Thread(target=self._serve, args=[self._loop], daemon=True)
                self._thread.start()
            answer = asyncio.run_coroutine_threadsafe(self._respond(prompt, request), self._loop)
        return await asyncio.wrap_future(answer)

    def close(self) -> None:
        with self._lock:
            if self._thread is not None:
                self._loop.call_soon_threadsafe(self._closing.set)
                self._thread.join()
                self._thread = self._client = None

    def _serve(self, loop: asyncio.AbstractEventLoop) -> None:
        import asyncio

        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(self._closing.wait())
            if self._client is not None:
                runner.run(self._client.close())

    async def _respond(self, prompt: str, request: Request) -> Response:
        assert request.max_tokens
        reply = await self._chat(prompt, request, request.max_tokens, "logprobs" in request.fields)
        choice, usage = reply.choices[0], _usage(reply)
        text = choice.message.content
        tokens = choice.logprobs.content if choice.logprobs else None
        response = Response(text, {"finish_reason": choice.finish_reason})
        if tokens or (tokens is not None and not text):
            response.metadata["logprobs"] = [float(token.logprob) for token in tokens]
        if len(usage) == len(_COUNTS):
            response.metadata["usage"] = usage
        if text is None or not request.text:
            return response
        pieces = [bytes(token.bytes or token.token.encode()) for token in tokens or ()]
        for limit in request.prefixes:
            prefix = b"".join(pieces[:limit]).decode(errors="ignore")
            if limit >= usage.get("completion_tokens", request.max_tokens):
                prefix = text
            elif not prefix or not text.startswith(prefix):
                # Nothing in the reply says where its tokens end, so a short one measures that.
                short = await self._chat(prompt, request, limit, logprobs=False)
                prefix = short.choices[0].message.content or ""
            response.prefix_lengths[limit] = len(prefix.rstrip("\ufffd"))
        return response

    async def _chat(
        self, prompt: str, request: Request, limit: int, logprobs: bool
    ) -> ChatCompletion:
        import openai

        config = self.config
        server = f"{config.base_url.host}:{config.base_url.port}"
        tries = f"in {config.retries + 1} attempt(s)"
        options: dict[str, Any] = {
            "model": request.model,
            "messages": request.messages(prompt),
            "temperature": request.temperature,
            config.limit_parameter: limit,
        }
        self._client = self._client or openai.AsyncOpenAI(
            base_url=str(config.base_url),
            api_key="unused",  # It insists on one. `_headers` decides what is sent.
            timeout=config.timeout,
            max_retries=config.retries,
        )
        try:
            async with self._slots:
                reply: ChatCompletion = await self._client.chat.completions.create(
                    **options, logprobs=logprobs or openai.omit, extra_headers=self._headers()
                )
        except openai.APITimeoutError:
            raise self.error(
                f"got no answer from {server} within {config.timeout:g} s, {tries}. "
                "Raise `timeout` or lower `concurrency` in [model]."
            ) from None
        except openai.APIConnectionError:
            raise self.error(
                f"could not reach {server} {tries}. Start the server, or mend `base_url`."
            ) from None
        except openai.APIStatusError as error:
            said = error.response.text
            said = said.replace(self._key, "***") if self._key else said
            raise self.error(f"got HTTP {error.status_code} from {server}: {said[:300]}") from None
        if not getattr(reply, "choices", None):
            raise self.error(f"got no chat completion from {server}. Does `base_url` end in /v1?")
        if _usage(reply).get("completion_tokens", 0) > limit:
            raise self.error(
                f"asked {server} for at most {limit} tokens and got more: it ignores "
                f"`{config.limit_parameter}`. Change `limit_parameter` in [model]."
            )
        return reply

    def _headers(self) -> dict[str, Any]:
        """What the client finds in the environment is meant for OpenAI, not for any server."""
        from openai import omit

        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = [line.partition(":")[0].strip() for line in custom]
        names += ["OpenAI-Organization", "OpenAI-Project"]
        key = f"Bearer {self._key}" if self._key else omit
        return {**dict.fromkeys(names, omit), "Authorization": key}


def _usage(reply: ChatCompletion) -> dict[str, int]:
    """The counts that the server gave. The client does not check a reply's shape."""
    counts = {name: getattr(reply.usage, name, None) for name in _COUNTS}
    return {name: count for name, count in counts.items() if isinstance(count, int)}


@hookimpl
def models() -> dict[str, type[Model]]:
    return {"openai": ServerModel}
