"""The `model` agent adapter."""

from copy import copy
from pathlib import Path
from time import perf_counter
from typing import Any, Self

from hookwright import (
    AdapterProtocol,
    ConfigError,
    Context,
    Model,
    ModelCall,
    Request,
    Trace,
    hookimpl,
)


def configured_model(context: Context, user: str) -> Model:
    model: Model | None = context.model
    if model is None:
        raise ConfigError(f"{user} needs a model. Add a [model] table to the config.")
    return model


class ModelAgent:
    """Uses the configured model as the agent."""

    name = "model"
    system: str | None = None

    def init(self, context: Context) -> None:
        self.context = context

    @hookimpl
    def agent_adapters(self) -> list[AdapterProtocol]:
        return [self]

    def using(self, system: str, folder: Path) -> Self:
        configured_model(self.context, "The `model` agent")
        agent = copy(self)
        agent.system = system or None
        return agent

    async def invoke(self, input_text: str, **kwargs: Any) -> Trace:
        model = configured_model(self.context, "The `model` agent")
        fields = [name for name in ("usage", "finish_reason") if name in model.response_fields]
        started = perf_counter()
        [response] = await model.generate([input_text], Request(fields, system=self.system))
        metadata = dict(response.metadata)
        usage = metadata.pop("usage", {})
        call = ModelCall(
            model=model.name,
            input_text=input_text,
            output_text=response.text or "",
            input_tokens=usage.get("prompt_tokens", 0),
            output_tokens=usage.get("completion_tokens", 0),
            latency_ms=1000 * (perf_counter() - started),
        )
        return Trace(agent_name=self.name, model_calls=[call], metadata=metadata, **dict(call))
