"""The host with hookwright's own hooks, styles and built-in plugins."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from hookwright import hookspecs
from hookwright.config import Config, load_config
from hookwright.contracts.models import Model, ModelError
from hookwright.contracts.suite import (
    AdapterProtocol,
    EvaluatorProtocol,
    ReporterProtocol,
    StorageProtocol,
)
from hookwright.host.config import parse_config
from hookwright.host.errors import PLUGIN_FAULTS, ConfigError, PluginError
from hookwright.host.host import Host
from hookwright.host.plugin import Plugin
from hookwright.styles import Styles


class PluginManager(Host):
    """With no config, it loads the default built-ins and every installed plugin."""

    contract_type = Styles
    if TYPE_CHECKING:
        hook: hookspecs.Hooks

    def __init__(
        self, config: Config | Mapping[str, Any] | None = None, *, builtins: bool = True
    ) -> None:
        self.config = parse_config(Config, config)
        self._model: Model | None = None
        self._provider: Plugin | None = None  # Of a model that was not assigned.
        catalogue = import_module("hookwright_builtins").BUILTINS if builtins else {}
        super().__init__("hookwright", hookspecs, self.config.plugins, builtins=catalogue)

    @classmethod
    def from_config(cls, path: str | PathLike[str]) -> Self:
        """A manager whose plugins are loaded. Paths in the config are relative to its file."""
        manager = cls(load_config(path))
        manager.load_plugins()
        return manager

    @property
    def model(self) -> Model | None:
        """The model that the config's `[model]` table describes, or one that was assigned."""
        if self.config.model is not None and self._lacks_model():
            with self._changing():
                if self._lacks_model():
                    self._open_model(self.config.model.provider)
        return self._model

    @model.setter
    def model(self, model: Model | None) -> None:
        self._model, self._provider = model, None

    def get_evaluators(self) -> list[EvaluatorProtocol]:
        return self.offers("evaluators").all()

    def get_adapters(self) -> list[AdapterProtocol]:
        """The adapters that invoke agents. Those that wrap tools are the guardrail's."""
        return self.offers("agent_adapters").all()

    def get_reporters(self) -> list[ReporterProtocol]:
        return self.offers("reporters").all()

    def get_storage_backends(self) -> list[StorageProtocol]:
        return self.offers("storage_backends").all()

    def _lacks_model(self) -> bool:
        is_replaced = self._provider is not None and self._provider not in self.roster.plugins
        return self._model is None or is_replaced

    def _open_model(self, provider_name: str) -> None:
        provider, source = self.offers("models").pick(provider_name)
        try:
            model: Model = provider(self.config.model)
        except (ConfigError, ModelError):
            raise
        except PLUGIN_FAULTS as error:
            raise source.blame(error, provider_name) from error
        if not isinstance(model, Model):
            kind = type(model).__name__
            raise PluginError(
                f"{source.name}: `{provider_name}` gave {kind}. It must give a Model."
            )
        source.finalizers.append(model.close)
        self._model, self._provider = model, source
