"""Hugging Face transformers, run in this process."""

from __future__ import annotations

import threading
import time
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from hookwright import Model, ModelConfig, Request, Response, hookimpl

if TYPE_CHECKING:
    from hookwright_builtins.models.weights import Job, Weights

_GATHERING = 0.01  # Seconds for which a batch that is not full waits for more prompts.


class LocalConfig(ModelConfig):
    download: bool = False
    device: str = "cpu"
    # Half precision is slow on most CPUs, and there its tokens vary with the batch.
    dtype: Literal["float32", "float16", "bfloat16", "auto"] = "float32"

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.name) == bool(self.path):
            raise ValueError("give either `name`, for a model on the Hub, or `path`, for a folder")
        return self


class LocalModel(Model):
    """Prompts that wait at the same time with equal requests are generated as one batch."""

    response_fields = ("finish_reason", "logprobs", "tokens", "usage")
    config_schema = LocalConfig
    config: LocalConfig

    def __init__(self, config: ModelConfig) -> None:
        from concurrent.futures import ThreadPoolExecutor

        super().__init__(config)
        if not (find_spec("torch") and find_spec("transformers")):
            raise self.error(
                "needs torch and transformers. Run: pip install 'hookwright[transformers]'"
            )
        self._worker = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._waiting: list[Job] = []
        self._weights: dict[str, Weights] = {}

    async def complete(self, prompt: str, request: Request) -> Response:
        import asyncio

        from hookwright_builtins.models.weights import Job

        job = Job(prompt, request)
        with self._lock:
            self._waiting.append(job)
        self._worker.submit(self._run_batch)
        return await asyncio.wrap_future(job.answer)

    def close(self) -> None:
        self._worker.submit(self._weights.clear)

    def _run_batch(self) -> None:
        if 0 < len(self._waiting) < self.config.concurrency:
            time.sleep(_GATHERING)
        with self._lock:
            waiting = [job for job in self._waiting if not job.answer.done()]
            jobs = [job for job in waiting if job.request == waiting[0].request]
            del jobs[self.config.concurrency :]
            self._waiting = [job for job in waiting if job not in jobs]
        try:
            if jobs:
                self._load(jobs[0].request.model or self.name).answer(jobs)
        except Exception as error:
            for job in jobs:
                job.settle(error)

    def _load(self, name: str) -> Weights:
        from hookwright_builtins.models.weights import Weights

        if name not in self._weights:
            config = self.config
            try:
                self._weights[name] = Weights(
                    name, config.device, config.dtype, config.download, self.error
                )
            except (OSError, ValueError) as error:
                if config.download or config.path or isinstance(error, ValueError):
                    raise self.error(f"could not load `{name}`: {error}") from error
                raise self.error(
                    f"did not find `{name}` on this machine. "
                    f"Set `download = true` in [model], or run: hf download {name}"
                ) from error
        return self._weights[name]


@hookimpl
def models() -> dict[str, type[Model]]:
    return {"transformers": LocalModel}
