"""Validate and critique a text, and have a model rewrite it until it is approved."""

from hookwright.review.rewriting import improve
from hookwright.review.round import Review, review

__all__ = ["Review", "improve", "review"]
