"""What a language model is asked, what it answers, and the base class of every provider."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from pydantic import ConfigDict, Field, ValidationError

from hookwright.host.config import ConfigPath, Table
from hookwright.host.copying import private_copy
from hookwright.host.errors import PLUGIN_FAULTS, ConfigError, PluginError, explain, suggest
from hookwright.host.problems import diagnose

# These hold one item per token, so a prefix has its share. Any other field describes the whole.
PER_TOKEN_FIELDS = frozenset({"logprobs", "tokens"})


class ModelError(PluginError):
    """A model cannot answer. `finished` holds the responses that it did give, by prompt index."""

    finished: "dict[int, Response]" = {}  # noqa: RUF012 (replaced, never changed in place)


class ModelConfig(Table):
    """The `[model]` table. The provider checks any further keys against its `config_schema`."""

    model_config = ConfigDict(extra="allow")

    provider: str
    name: str = ""
    path: ConfigPath | None = None  # a folder of weights, for a provider that reads one
    max_tokens: int = Field(default=512, ge=1)
    temperature: float = Field(default=0, ge=0)
    concurrency: int = Field(default=8, ge=1, le=1024)


@dataclass
class Response:
    """One answer. Whatever nobody asked for is None, or absent from `metadata`."""

    text: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    tokens: list[int] | None = None
    # For each of the request's `prefixes`, how many characters those first tokens make.
    prefix_lengths: dict[int, int] = field(default_factory=dict)
    # Set when only this many tokens were generated, so that it never passes for a whole answer.
    stopped_at: int | None = None

    def read(self, name: str) -> Any:
        """A field that a tagger can declare, or None."""
        return self.tokens if name == "tokens" else dict.get(self.metadata, name)

    def __deepcopy__(self, memo: object) -> "Response":
        # Each tagger gets a copy, and the general way takes ten times as long.
        return type(self)(**private_copy(vars(self)))


@dataclass(frozen=True)
class Request:
    """What one caller wants. The last three default to the `[model]` table."""

    fields: Collection[str] = ()
    text: bool = True
    token_limit: int | None = None  # only this many tokens will be read
    prefixes: Collection[int] = ()
    system: str | None = None
    model: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None

    def messages(self, prompt: str) -> list[dict[str, str]]:
        """The prompt as a chat."""
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": prompt}]


class Model:
    """Base of providers: list `response_fields` and write `complete`."""

    response_fields: Collection[str] = ()
    context_fields: Collection[str] = ("max_tokens", "model", "provider", "temperature")
    config_schema: ClassVar[type[ModelConfig]] = ModelConfig

    config = ModelConfig.model_construct(provider="custom")
    request = Request()  # serves the calls that bring none of their own
    _requested_context: Collection[str] = ()

    def __init__(self, config: ModelConfig | None = None) -> None:
        if config is not None:
            self.config = _checked(config, self.config_schema)

    async def complete(self, prompt: str, request: Request) -> Response:
        """Answer in at most `request.max_tokens` tokens. Calls overlap, up to `concurrency`."""
        raise NotImplementedError(f"{type(self).__name__} must define `async def complete`")

    def read_context(self, name: str) -> Any:
        """The value of one of `context_fields`."""
        return self.name if name == "model" else getattr(self.config, name)

    def close(self) -> None:
        """Release connections and weights."""

    @property
    def name(self) -> str:
        return str(self.config.name or self.config.path or type(self).__name__)

    def set_requested_response_fields(self, fields: Iterable[str]) -> None:
        wanted = self._supplied("response", fields, self.response_fields)
        self.request = replace(self.request, fields=wanted)

    def set_requested_context_fields(self, fields: Iterable[str]) -> None:
        self._requested_context = self._supplied("context", fields, self.context_fields)

    def get_context_metadata(self) -> dict[str, Any]:
        return {name: self.read_context(name) for name in self._requested_context}

    async def generate(
        self, prompts: Sequence[str], request: Request | None = None
    ) -> list[Response]:
        """One response per prompt. After a failure, no new prompt starts and the others finish."""
        import asyncio

        if isinstance(prompts, str):
            raise TypeError("generate() takes a list of prompts, not one string.")
        request = request or self.request
        self._supplied("response", request.fields, self.response_fields)
        waiting = enumerate(prompts)
        finished: dict[int, Response] = {}
        errors: list[ModelError] = []

        async def work() -> None:
            for index, prompt in waiting:
                if errors:
                    return
                try:
                    finished[index] = await self._answer(prompt, request)
                except ModelError as error:
                    errors.append(error)

        if len(prompts) == 1:  # No task stands between the answer and a caller who is interrupted.
            await work()
        else:
            await asyncio.gather(*(work() for _ in prompts[: self.config.concurrency]))
        if errors:
            errors[0].finished = finished
            raise errors[0]
        return [finished[index] for index in range(len(prompts))]

    async def _answer(self, prompt: str, request: Request) -> Response:
        config = self.config
        whole = request.max_tokens or config.max_tokens
        # Stopping early would falsify a field of the whole response, such as the finish reason.
        may_stop = PER_TOKEN_FIELDS.issuperset(request.fields)
        budget = min(request.token_limit or whole, whole) if may_stop else whole
        temperature = config.temperature if request.temperature is None else request.temperature
        request = replace(
            request, model=request.model or self.name, temperature=temperature, max_tokens=budget
        )
        try:
            response = await self.complete(prompt, request)
        except ModelError:
            raise
        except PLUGIN_FAULTS as error:
            raise self.error(f"raised {type(error).__name__}: {error}") from error
        if not isinstance(response, Response):
            raise self.error(f"returned {type(response).__name__}. Return a Response.")
        given = {"text": response.text, **{name: response.read(name) for name in request.fields}}
        for name in [*request.fields, *["text"] * request.text]:
            if given[name] is None:
                raise self.error(
                    f"was asked for `{name}` and answered without it. "
                    "Use a model or server that supplies it, or drop the plugin that needs it."
                )
        stopped = budget < whole and response.read("finish_reason") != "stop"
        return replace(
            response,
            text=response.text if request.text else None,
            tokens=response.tokens if request.text or "tokens" in request.fields else None,
            metadata={name: given[name] for name in request.fields if name != "tokens"},
            stopped_at=budget if stopped else None,
        )

    def error(self, problem: str) -> ModelError:
        """An error that names this model; `problem` continues the sentence."""
        return ModelError(f"model `{self.name}` ({self.config.provider}) {problem}")

    def _supplied(self, kind: str, fields: Iterable[str], known: Collection[str]) -> list[str]:
        wanted = sorted(set(fields))
        if missing := [f"`{name}`" for name in wanted if name not in known]:
            raise self.error(
                f"cannot supply the {kind} field {', '.join(missing)}. "
                f"It can supply: {', '.join(sorted(known)) or 'none'}."
            )
        return wanted


ModelProvider = Callable[[ModelConfig], Model]


async def generate(model: Model, prompts: Sequence[str], request: Request) -> list[Response]:
    """`model.generate`, failing only with ModelError even if it is overridden or isolated."""
    try:
        responses = await model.generate(prompts, request)
    except ModelError:
        raise
    except PLUGIN_FAULTS as error:
        raise ModelError(f"model: {diagnose(error, '`generate`').cause}") from error
    if len(responses) != len(prompts):
        raise model.error(f"gave {len(responses)} response(s) to {len(prompts)} prompt(s).")
    return responses


def _checked(config: ModelConfig, schema: type[ModelConfig]) -> ModelConfig:
    problems = [
        f"unknown key `{key}`. {suggest(key, schema.model_fields)}"
        for key in config.model_extra or ()
        if key not in schema.model_fields
    ]
    try:
        config = schema.model_validate(config.model_dump(exclude_unset=True))
    except ValidationError as error:
        problems += explain(error, schema)
    if problems:
        raise ConfigError("\n".join(f"[model] {problem}" for problem in problems))
    return config
