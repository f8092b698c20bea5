"""Taggers: classes that declare which fields of a response they need."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from hookwright.contracts.models import Response
from hookwright.host.description import Description, Implementation
from hookwright.styles import native


class TaggerBase(ABC):
    @abstractmethod
    def tag_batch(self, responses: list[Response]) -> list[dict[str, float]]: ...


def describe(target: Any, name: str) -> Description:
    tagger = target() if isinstance(target, type) else target
    description = native.describe(tagger, name)
    description.implementations.append(Implementation.of("tag_batch", tagger.tag_batch))
    return description


def enforce(description: Description) -> None:
    """Hold every `tag_batch`, in any style, to what its plugin declares."""
