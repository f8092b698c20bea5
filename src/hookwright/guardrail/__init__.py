"""Finds personal data and secrets in text, and applies a policy to them."""

from hookwright.guardrail.guardrail import Guardrail
from hookwright.guardrail.results import BlockedError, DataResult, ScanResult

__all__ = ["BlockedError", "DataResult", "Guardrail", "ScanResult"]
