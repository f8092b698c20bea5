"""Finds ACME's order numbers."""

from hookwright import PatternDetector, hookimpl


@hookimpl
def detectors():
    return [PatternDetector("order", "acme.order", r"\bORD-\d{6}\b", examples=["ORD-123456"])]
