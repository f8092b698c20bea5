"""What critics and validators receive and return."""

from datetime import datetime
from typing import Any
from uuid import uuid4

from pydantic import Field

from hookwright.host.schema import Data


class CritiqueResult(Data):
    """A critic's advice on a text."""

    critic: str
    feedback: str
    suggestions: list[str]
    needs_improvement: bool
    confidence: float = Field(ge=0, le=1)
    metadata: dict[str, Any] = Field(default_factory=dict)
    timestamp: datetime = Field(default_factory=datetime.now)


class ValidationResult(Data):
    """A validator's verdict on a text."""

    validator: str
    passed: bool
    score: float | None = Field(default=None, ge=0, le=1)
    details: str = ""
    metadata: dict[str, Any] = Field(default_factory=dict)
    timestamp: datetime = Field(default_factory=datetime.now)


class Generation(Data):
    """One draft that a model wrote."""

    text: str
    model: str
    iteration: int = 0
    prompt: str | None = None
    timestamp: datetime = Field(default_factory=datetime.now)
    tokens_used: int = 0
    processing_time: float = 0.0


class TextResult(Data):
    """A text with the drafts, critiques and validations that led to it."""

    id: str = Field(default_factory=lambda: str(uuid4()))
    original_text: str
    final_text: str
    iteration: int = 0
    processing_time: float = 0.0
    created_at: datetime = Field(default_factory=datetime.now)
    updated_at: datetime = Field(default_factory=datetime.now)
    generations: list[Generation] = Field(default_factory=list)
    critiques: list[CritiqueResult] = Field(default_factory=list)
    validations: list[ValidationResult] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)
