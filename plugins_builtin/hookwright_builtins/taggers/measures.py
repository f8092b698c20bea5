"""Taggers that measure a response."""

from pydantic import PositiveInt

from hookwright import Data, Response, TaggerBase


class LogprobSettings(Data):
    text_token_limit: PositiveInt | None = None


class MeanLogprob(TaggerBase):
    """The mean log probability of a response's tokens."""

    settings: LogprobSettings

    @classmethod
    def required_response_metadata_fields(cls) -> list[str]:
        return ["logprobs"]

    @classmethod
    def include_text(cls) -> bool:
        return False

    def tag_batch(self, responses: list[Response]) -> list[dict[str, float]]:
        # An empty response has no mean, and 0 would claim certainty.
        lists = (response.metadata["logprobs"] for response in responses)
        return [{"mean": sum(each) / len(each)} if each else {} for each in lists]


class ResponseLength(TaggerBase):
    """A response's length in characters and words."""

    def tag_batch(self, responses: list[Response]) -> list[dict[str, float]]:
        texts = (response.text or "" for response in responses)
        return [{"characters": len(text), "words": len(text.split())} for text in texts]


class Truncation(TaggerBase):
    """Whether the model ran out of tokens before it finished."""

    @classmethod
    def required_response_metadata_fields(cls) -> list[str]:
        return ["finish_reason"]

    @classmethod
    def include_text(cls) -> bool:
        return False

    def tag_batch(self, responses: list[Response]) -> list[dict[str, float]]:
        # Saved responses may come from interfaces that say `max_tokens` or `MAX_TOKENS`.
        reasons = (response.metadata["finish_reason"].strip().lower() for response in responses)
        return [{"truncated": float(reason in ("length", "max_tokens"))} for reason in reasons]
