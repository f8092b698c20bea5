"""The `length` validator."""

from typing import Literal, Self

from pydantic import NonNegativeInt, model_validator

from hookwright import Data, ValidationResult, hookimpl
from hookwright_builtins.validators.common import plain, verdict


class LengthSettings(Data):
    min_length: NonNegativeInt = 0
    max_length: NonNegativeInt | None = None
    unit: Literal["characters", "words"] = "characters"

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.max_length is None and not self.min_length:
            raise ValueError("nothing to check: set `min_length`, `max_length` or both")
        if self.max_length is not None and self.min_length > self.max_length:
            raise ValueError("`min_length` is above `max_length`, so no text could pass")
        return self


class Length:
    """Checks that a text is neither too short nor too long."""

    settings: LengthSettings

    @hookimpl
    def validate(self, text: str) -> ValidationResult:
        limits = self.settings
        size = len(plain(text).split() if limits.unit == "words" else plain(text))
        problems = []
        if size < limits.min_length:
            problems.append(
                f"Too short: {size} {limits.unit}, at least {limits.min_length} needed."
            )
        if limits.max_length is not None and size > limits.max_length:
            problems.append(f"Too long: {size} {limits.unit}, at most {limits.max_length} allowed.")
        return verdict("length", problems)
