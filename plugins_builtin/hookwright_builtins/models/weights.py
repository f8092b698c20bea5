"""A loaded transformers model, and the generation of one batch."""

from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from hookwright import ModelError, Request, Response


@dataclass(eq=False)
class Job:
    prompt: str
    request: Request
    answer: Future[Response] = field(default_factory=Future)
    prompt_tokens: list[int] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)

    def settle(self, outcome: Response | Exception) -> None:
        with suppress(InvalidStateError):  # It was answered before, or its caller gave up.
            if isinstance(outcome, Response):
                self.answer.set_result(outcome)
            else:
                self.answer.set_exception(outcome)


class Weights:
    def __init__(
        self, name: str, device: str, dtype: str, download: bool, error: Callable[[str], ModelError]
    ) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.error = error
        self.network = AutoModelForCausalLM.from_pretrained(
            name, dtype=dtype, local_files_only=not download, trust_remote_code=False
        ).to(device)
        self.tokenizer = AutoTokenizer.from_pretrained(
            name, padding_side="left", local_files_only=not download, trust_remote_code=False
        )
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        ends = self.network.generation_config.eos_token_id
        self.end_tokens = set(ends) if isinstance(ends, list) else {ends}
        self.window: int | None = getattr(self.network.config, "max_position_embeddings", None)

    def answer(self, jobs: list[Job]) -> None:
        """Settle jobs that share one request. A prompt that does not fit fails alone."""
        budget = jobs[0].request.max_tokens
        assert budget
        for job in jobs:
            job.prompt_tokens = self._encode(job.prompt, job.request)
            size = len(job.prompt_tokens)
            if self.window and size + budget > self.window:
                job.settle(
                    self.error(
                        f"holds {self.window} tokens, too few for a prompt of {size} and an "
                        f"answer of {budget}. Shorten the prompt, or lower `max_tokens`."
                    )
                )
        if fitting := [job for job in jobs if not job.answer.done()]:
            self._generate(fitting, jobs[0].request)
        for job in fitting:
            job.settle(self._response(job, "length"))

    def _encode(self, prompt: str, request: Request) -> list[int]:
        messages = request.messages(prompt)
        if self.tokenizer.chat_template:
            encoded = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True)
        else:
            encoded = self.tokenizer("\n\n".join(message["content"] for message in messages))
        return list(encoded["input_ids"])

    def _generate(self, jobs: list[Job], request: Request) -> None:
        import torch

        logits: Any = None

        def remember(module: Any, arguments: Any, output: Any) -> None:
            # One step's raw logits: `output_logits` would keep every step's in memory.
            nonlocal logits
            logits = output.logits[:, -1]

        def step(sequences: Any, scores: Any) -> Any:
            """Record each row's new token, and tell which rows need no more."""
            chosen = sequences[:, -1:]
            logprobs = [0.0] * len(jobs)
            if "logprobs" in request.fields:
                logprobs = logits.float().log_softmax(-1).gather(1, chosen)[:, 0].tolist()
            for job, token, logprob in zip(jobs, chosen[:, 0].tolist(), logprobs, strict=True):
                if job.answer.done():
                    continue
                if token in self.end_tokens:
                    job.settle(self._response(job, "stop"))
                else:
                    job.tokens.append(token)
                    job.logprobs.append(logprob)
            return torch.tensor([job.answer.done() for job in jobs], device=sequences.device)

        batch = self.tokenizer.pad(
            {"input_ids": [job.prompt_tokens for job in jobs]}, return_tensors="pt"
        )
        sampling = {"temperature": request.temperature} if request.temperature else {}
        with self.network.register_forward_hook(remember), torch.inference_mode():
            self.network.generate(
                **batch.to(self.network.device),
                **sampling,
                do_sample=bool(sampling),
                num_beams=1,
                max_new_tokens=request.max_tokens,
                pad_token_id=self.tokenizer.pad_token_id,
                stopping_criteria=[step],
            )

    def _response(self, job: Job, finish_reason: str) -> Response:
        usage = {"prompt_tokens": len(job.prompt_tokens), "completion_tokens": len(job.tokens)}
        metadata: dict[str, Any] = {"finish_reason": finish_reason, "usage": usage}
        if "logprobs" in job.request.fields:
            metadata["logprobs"] = job.logprobs
        response = Response(None, metadata, job.tokens)
        if job.request.text:
            response.text = self._decode(job.tokens)
            response.prefix_lengths = {
                # A prefix may end inside a character, which then is no part of it.
                limit: len(self._decode(job.tokens[:limit]).rstrip("\ufffd"))
                for limit in job.request.prefixes
            }
        return response

    def _decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))
