"""Plugins as classes with metadata and a lifecycle that their owner can also drive by hand."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from hookwright.contracts.review import CritiqueResult, TextResult, ValidationResult
from hookwright.host.description import Description, Implementation
from hookwright.host.errors import warn
from hookwright.host.lifecycle import Lifecycle, PluginStatus
from hookwright.host.problems import Breach, report
from hookwright.host.secrets import masked
from hookwright.styles import native
from hookwright.styles.context import Context
from hookwright.styles.metadata import PluginMetadata, PluginType


class PluginInterface(ABC):
    """Its state is made on first use, so a subclass need not call `super().__init__()`."""

    def __init__(self) -> None:  # noqa: B027
        pass

    @property
    @abstractmethod
    def metadata(self) -> PluginMetadata: ...

    @property
    def status(self) -> PluginStatus:
        return self._lifecycle.status

    @property
    def config(self) -> dict[str, Any]:
        """The settings that it was initialized with, over its `default_config`."""
        return self._lifecycle.config

    @property
    def error(self) -> Exception | None:
        return self._lifecycle.error

    @property
    def context(self) -> Context:
        """For use from `_on_initialize` onwards."""
        return Context.of(self._lifecycle)

    def initialize(self, config: dict[str, Any] | None = None) -> None:
        self._lifecycle.initialize(config)

    def activate(self) -> None:
        self._lifecycle.activate()

    def deactivate(self) -> None:
        self._lifecycle.deactivate()

    def cleanup(self) -> None:
        self._lifecycle.cleanup()

    def validate_config(self, config: dict[str, Any]) -> bool:
        """Whether `initialize` would accept these settings. If not, a warning says why."""
        _, problems = self._lifecycle.check(config)
        if problems:
            warn(report(self._lifecycle.name, problems, secrets=self._lifecycle.secrets))
        return not problems

    def get_health_status(self) -> dict[str, Any]:
        return {
            "name": self._lifecycle.name,
            "version": self.metadata.version,
            "status": self.status.value,
            "healthy": self.status is not PluginStatus.ERROR,
            "error": str(self.error) if self.error else None,
            "config": masked(self.config, self._lifecycle.secrets),
        }

    def _on_initialize(self) -> None: ...  # noqa: B027
    def _on_activate(self) -> None: ...  # noqa: B027
    def _on_deactivate(self) -> None: ...  # noqa: B027
    def _on_cleanup(self) -> None: ...  # noqa: B027

    def _validate_config(self, config: dict[str, Any]) -> bool:
        """Return False, or raise with the reason, to refuse settings."""
        return True

    @cached_property
    def _lifecycle(self) -> Lifecycle:
        metadata: object = self.metadata
        if not isinstance(metadata, PluginMetadata):
            cause = f"found {type(metadata).__name__} in `metadata`."
            raise Breach(cause, "Make it a property that returns a PluginMetadata.")
        return native.lifecycle_of(self, metadata, accept=self._validate_config, driver=self)


class Critic(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    async def critique(self, text: str, result: TextResult) -> CritiqueResult: ...


class Validator(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    async def validate(self, text: str, result: TextResult) -> ValidationResult: ...


class CriticPlugin(PluginInterface, Critic):
    _model_config: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        return self._lifecycle.name

    def set_model_config(
        self, model: str, temperature: float = 0.7, max_tokens: int | None = None
    ) -> None:
        self._model_config = {"model": model, "temperature": temperature, "max_tokens": max_tokens}

    @property
    def model_config(self) -> dict[str, Any] | None:
        return self._model_config


class ValidatorPlugin(PluginInterface, Validator):
    _validation_config: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        return self._lifecycle.name

    def set_validation_config(self, **kwargs: Any) -> None:
        self._validation_config = self.validation_config | kwargs

    @property
    def validation_config(self) -> dict[str, Any]:
        return dict(self._validation_config or {})


def describe(plugin: PluginInterface) -> Description:
    description = native.described(plugin, plugin._lifecycle, names_itself=True)
    description.takes_settings = True
    for hook, base, kind in (
        ("critique", Critic, PluginType.CRITIC),
        ("validate", Validator, PluginType.VALIDATOR),
    ):
        is_meant = isinstance(plugin, base) or plugin.metadata.plugin_type is kind
        if is_meant and hasattr(plugin, hook):
            description.implementations.append(Implementation.of(hook, getattr(plugin, hook)))
    return description
