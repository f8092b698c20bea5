"""The exceptions, and the wording that their messages share."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, get_args

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

    from hookwright.host.outcomes import Outcome
    from hookwright.host.problems import Problem

# What a plugin is blamed for. KeyboardInterrupt and cancellation belong to the caller.
PLUGIN_FAULTS = (Exception, SystemExit)

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class PluginError(Exception):
    """Something is wrong with a plugin."""

    plugin: str | None = None
    problems: Sequence[Problem] = ()


class PluginInitializationError(PluginError):
    """A plugin could not be initialized."""


class PluginActivationError(PluginError):
    """A plugin could not be activated."""


class PluginDeactivationError(PluginError):
    """A plugin could not be deactivated."""


class PluginCleanupError(PluginError):
    """One or more plugins could not clean up."""


class PluginConfigurationError(PluginError):
    """Settings or a config are not valid."""


class PluginDiscoveryError(PluginError):
    """A plugin could not be found or imported."""


class PluginRegistrationError(PluginError):
    """A plugin breaks the contract, or its name is taken."""


class PluginDependencyError(PluginError):
    """A plugin's dependencies are missing, failed or circular."""


class PluginVersionError(PluginError):
    """A plugin needs another version of the host or of Python."""


class SettingsError(PluginConfigurationError, PluginInitializationError):
    """A plugin could not be initialized because it refused its settings."""


class ConfigError(PluginConfigurationError):
    """The config is at fault, and no plugin is."""


class PluginCallError(PluginError):
    """Plugins failed in a hook call. `results` holds what the others answered."""

    failures: Sequence[Outcome[Any]] = ()
    results: Any = None


class InputError(ValueError):
    """A file or argument that the user gave cannot be used."""


def printable(text: str) -> str:
    """Spell out the characters with which a text could steer a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def warn(message: object) -> None:
    """Warn through logging, which no `-W error` filter can turn into an exception."""
    logging.getLogger("hookwright").warning("%s", printable(str(message)))


def closest(word: str, choices: Iterable[str], cutoff: float = 0.8) -> str | None:
    """The choice of which `word` looks like a misspelling."""
    from difflib import get_close_matches

    spellings = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), spellings, 1, cutoff)
    return spellings[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else all of them."""
    choices = sorted(set(choices))
    if match := closest(word, choices, cutoff=0.7):
        return f"Did you mean `{match}`?"
    return f"Choose from {quoted(choices)}." if choices else "There are none to choose from."


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def explain(error: ValidationError, model: type[BaseModel]) -> list[str]:
    """One line for each of pydantic's complaints, without the values, which may be secret."""
    lines = []
    for detail in error.errors(include_input=False):
        path = ".".join(map(str, detail["loc"]))
        if detail["type"] == "extra_forbidden":
            *parents, key = detail["loc"]
            lines.append(f"unknown key `{path}`. {suggest(str(key), _keys_at(model, parents))}")
        elif detail["type"] == "missing":
            lines.append(f"`{path}` is required.")
        else:
            message = detail["msg"].removeprefix("Value error, ")
            ending = "" if message.endswith((".", "?")) else "."
            lines.append((f"`{path}`: " if path else "") + message + ending)
    return lines


def _keys_at(annotation: Any, path: Sequence[int | str]) -> list[str]:
    """The field names of whichever models lie at the end of a path in pydantic's errors."""
    fields = getattr(annotation, "model_fields", None)
    if fields is None:
        return [key for member in get_args(annotation) for key in _keys_at(member, path)]
    for index, step in enumerate(path):
        if step in fields:
            return _keys_at(fields[step].annotation, path[index + 1 :])
    return [field.alias or name for name, field in fields.items()]
