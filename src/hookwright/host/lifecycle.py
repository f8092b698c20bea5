"""The one lifecycle that plugins of every style go through."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hookwright.host.errors import (
    PLUGIN_FAULTS,
    PluginActivationError,
    PluginCleanupError,
    PluginDeactivationError,
    PluginError,
    PluginInitializationError,
    SettingsError,
)
from hookwright.host.metadata import Metadata
from hookwright.host.problems import Breach, Problem, diagnose, report
from hookwright.host.secrets import secrets_in
from hookwright.host.settings import check_settings


class PluginStatus(StrEnum):
    UNKNOWN = "unknown"
    LOADING = "loading"
    LOADED = "loaded"
    INITIALIZED = "initialized"
    ACTIVE = "active"
    ERROR = "error"
    DISABLED = "disabled"


Step = Callable[["Lifecycle"], object]


class Lifecycle:
    """A plugin's state, and the steps between states.

    `steps` maps "initialize", "activate", "deactivate" and "cleanup" to what the plugin does then.
    `driver` is what `start` and `stop` take those steps on: a plugin may override them.
    """

    def __init__(
        self,
        metadata: Metadata,
        steps: Mapping[str, list[Step]] | None = None,
        *,
        settings_model: type[BaseModel] | None = None,
        accept: Callable[[dict[str, Any]], object] | None = None,
        driver: Any = None,
    ) -> None:
        self.metadata = metadata
        self.name = metadata.name
        self.status = PluginStatus.LOADED
        self.error: PluginError | None = None
        self.config: dict[str, Any] = {}
        self.settings: BaseModel | None = None
        self.secrets: set[str] = set()
        self.host: Any = None
        self.folder = Path()
        self.steps = steps or {}
        self.needs: dict[str, Any] = {}  # Plain data that a style keeps for the host's jobs.
        self._settings_model = settings_model
        self._accept = accept
        self._driver = driver or self
        self._holds_resources = False
        self._cause: BaseException | None = None

    def start(self, name: str, config: dict[str, Any], host: object, folder: Path) -> None:
        """Take whichever steps remain until the plugin is active, or release what it took."""
        if problem := self._obstacle(config):
            raise report(name, [problem])
        self.name, self.host, self.folder = name, host, folder
        if self.status in (PluginStatus.DISABLED, PluginStatus.ERROR) and not self._holds_resources:
            self.status, self.error = PluginStatus.LOADED, None
        try:
            if self.status not in (PluginStatus.INITIALIZED, PluginStatus.ACTIVE):
                self._drive("initialize", PluginInitializationError, config)
            if self.status is not PluginStatus.ACTIVE:
                self._drive("activate", PluginActivationError)
        except BaseException:
            error = self.error
            with suppress(PluginError):  # The first failure is the one to report.
                self.stop()
            self.status, self.error = PluginStatus.ERROR, error
            raise

    def stop(self) -> None:
        if self._holds_resources:
            self._drive("cleanup", PluginCleanupError)

    def initialize(self, config: dict[str, Any] | None = None) -> None:
        self._require("initialize", PluginStatus.LOADED, PluginInitializationError)
        self.config = self._with_defaults(config or {})
        self.settings, problems = self.check(self.config)
        self._settle(problems, PluginStatus.LOADED)
        self._holds_resources = True
        self._settle(self._run("initialize", PluginInitializationError), PluginStatus.INITIALIZED)

    def activate(self) -> None:
        self._require("activate", PluginStatus.INITIALIZED, PluginActivationError)
        self._settle(self._run("activate", PluginActivationError), PluginStatus.ACTIVE)

    def deactivate(self) -> None:
        self._require("deactivate", PluginStatus.ACTIVE, PluginDeactivationError)
        self._settle(self._run("deactivate", PluginDeactivationError), PluginStatus.INITIALIZED)

    def cleanup(self) -> None:
        """Legal in every state. The plugin's own cleanup runs once, whatever else fails."""
        if self.status is PluginStatus.DISABLED:
            return
        problems = []
        if self.status is PluginStatus.ACTIVE:
            try:
                self._drive("deactivate", PluginCleanupError)
            except PluginError as error:
                problems = [replace(problem, kind=PluginCleanupError) for problem in error.problems]
        if self._holds_resources:
            self._holds_resources = False
            problems += self._run("cleanup", PluginCleanupError)
        self._settle(problems, PluginStatus.DISABLED)

    def check(self, config: dict[str, Any]) -> tuple[BaseModel | None, list[Problem]]:
        """The filled settings model, and all that is wrong with a config. Notes its secrets."""
        config = self._with_defaults(config)
        self.secrets.update(secrets_in(config))
        fix = f"Change `[plugins.settings.{self.name}]` in the config."
        try:
            settings, causes = check_settings(
                config, self.metadata, self._settings_model, self.folder
            )
            self.secrets.update(secrets_in(settings))
            if not causes and self._accept and self._accept(config) is False:
                causes = ["`_validate_config` refused the settings."]
        except PLUGIN_FAULTS as error:
            return None, [replace(diagnose(error, "checking the settings", SettingsError), fix=fix)]
        return settings, [Problem(cause, fix, kind=SettingsError) for cause in causes]

    def _obstacle(self, config: dict[str, Any]) -> Problem | None:
        """An instance has one state, so it can serve one host under one name."""
        if self._holds_resources and self.host is not None:
            cause = f"is an instance that is already running, as `{self.name}`."
            return Problem(cause, "Load its class instead, so that each use gets its own.")
        if self._holds_resources and self.config != self.config | config:
            cause = "was initialized by hand, so the settings given for it cannot take effect."
            return Problem(cause, "Give them in one place only.", kind=SettingsError)
        return None

    def _with_defaults(self, config: dict[str, Any]) -> dict[str, Any]:
        return deepcopy(self.metadata.default_config or {}) | config

    def _drive(self, step: str, kind: type[PluginError], *arguments: object) -> None:
        before = self.status
        try:
            getattr(self._driver, step)(*arguments)
        except PLUGIN_FAULTS as error:
            if isinstance(error, PluginError) and error.plugin == self.name:
                raise
            self._settle([diagnose(error, f"`{step}`", kind)], before)
        if self.status is before:
            fix = f"Call `super().{step}()` in it, or override `_on_{step}` instead."
            self._settle([Problem(f"`{step}` left the plugin {before}.", fix, kind=kind)], before)

    def _run(self, step: str, kind: type[PluginError]) -> list[Problem]:
        problems = []
        for function in self.steps.get(step, ()):
            try:
                if inspect.iscoroutine(result := function(self)):
                    result.close()
                    raise Breach("is async, but lifecycle steps are sync.", "Use a plain `def`.")
            except PLUGIN_FAULTS as error:
                problems.append(diagnose(error, step, kind))
                self._cause = error
                if step != "cleanup":
                    break
        return problems

    def _require(self, step: str, status: PluginStatus, kind: type[PluginError]) -> None:
        if self.status is not status:
            cause = f"cannot {step} a plugin that is {self.status}."
            raise report(self.name, [Problem(cause, f"It must be {status} first.", kind=kind)])

    def _settle(self, problems: list[Problem], status: PluginStatus) -> None:
        if problems:
            self.status = PluginStatus.ERROR
            self.error = report(self.name, problems, secrets=self.secrets)
            raise self.error from self._cause
        self.status = status
