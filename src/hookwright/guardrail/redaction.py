"""Replaces findings in a text."""

import os
from collections.abc import Callable, Iterable

from hookwright.contracts.detection import Finding
from hookwright.contracts.policy import GuardrailConfig
from hookwright.host.errors import ConfigError

Style = Callable[[str, str], str]
"""Gives the replacement for a detector's name and the text to hide."""

_MIN_KEY = 16


def choose_style(config: GuardrailConfig) -> Style:
    if config.redaction == "placeholder":
        return lambda name, value: f"<{name}>"
    if config.redaction == "mask":
        return lambda name, value: "*" * len(value)
    import hmac

    # Without a secret key, hashing every phone number in turn would undo the redaction.
    key = os.fsencode(os.environ.get(config.hash_key_env, ""))
    if len(key) < _MIN_KEY:
        raise ConfigError(
            f'guardrail: redaction = "hash" needs a secret key of at least {_MIN_KEY} characters '
            f"in the environment variable {config.hash_key_env}."
        )

    def keyed_hash(name: str, value: str) -> str:
        digest = hmac.digest(key, value.encode("utf-8", "surrogatepass"), "sha256")
        # Letters only, so that a second scan cannot take the digest for a number.
        return f"<{name}:{digest[:8].hex().translate(_LETTERS)}>"

    return keyed_hash


_LETTERS = str.maketrans("0123456789", "ghijklmnop")


def redact(text: str, findings: Iterable[Finding], style: Style) -> str:
    """The text without the findings that are not allowed. They must be sorted by start."""
    pieces: list[str] = []
    start = end = longest = 0  # Overlapping findings make one span, named after the longest.
    name = ""
    for finding in findings:
        if finding.action == "allow":
            continue
        if finding.start >= end:
            if end:
                pieces.append(style(name, text[start:end]))
            pieces.append(text[end : finding.start])
            start, longest = finding.start, 0
        if finding.end > end:
            end = finding.end
        if finding.end - finding.start > longest:
            longest, name = finding.end - finding.start, finding.detector
    if end:
        pieces += style(name, text[start:end]), text[end:]
    return "".join(pieces) if end else text
