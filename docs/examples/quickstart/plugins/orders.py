"""Finds our order numbers."""

from hookwright import PatternDetector, hookimpl


@hookimpl
def detectors():
    return [PatternDetector("order_id", "internal.order", r"\bORD-\d{6}\b")]
