"""Finds API keys, tokens, private keys and passwords. Nothing is verified over the network."""

from hookwright import PatternDetector, hookimpl

from .generic import generic_detectors
from .providers import provider_detectors


@hookimpl
def detectors() -> list[PatternDetector]:
    return provider_detectors() + generic_detectors()
