from pydantic import BaseModel

from hookwright import Context, Response, TaggerBase


class OpeningSettings(BaseModel):
    greetings: list[str] = ["hello"]


class Opening(TaggerBase):
    """Whether a response opens with a greeting."""

    settings: OpeningSettings

    @classmethod
    def text_token_limit(cls) -> int:
        return 3

    def init(self, ctx: Context) -> None:
        self.greetings = tuple(word.lower() for word in self.settings.greetings)

    def tag_batch(self, responses: list[Response]) -> list[dict[str, float]]:
        texts = [(response.text or "").lower() for response in responses]
        return [{"greets": float(text.startswith(self.greetings))} for text in texts]
