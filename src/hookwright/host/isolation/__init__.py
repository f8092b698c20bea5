"""Plugins in worker processes.

A worker imports and describes its plugin with the same code as the host. The description crosses
as data in which each function is a proxy, so the host's checks and guards need no second form.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hookwright.host.candidates import Candidate
from hookwright.host.config import PluginsConfig
from hookwright.host.contract import Contract
from hookwright.host.description import Description
from hookwright.host.errors import (
    PluginCleanupError,
    PluginDiscoveryError,
    PluginError,
    PluginInitializationError,
)
from hookwright.host.isolation.proxies import awaited
from hookwright.host.isolation.worker import Worker
from hookwright.host.lifecycle import Lifecycle, PluginStatus
from hookwright.host.metadata import Metadata
from hookwright.host.problems import Breach, Problem, diagnose, report


class IsolatedSource:
    def __init__(self, contract: Contract, config: PluginsConfig) -> None:
        self._contract = contract
        self._worker = Worker(contract, config.timeout, config.max_restarts)

    def describe(self, candidate: Candidate) -> list[Description]:
        try:
            descriptions: list[Description] = self._worker.describe(candidate)
        except Breach as error:
            problem = diagnose(error, "importing it", PluginDiscoveryError)
            return [Description.bare(None, candidate.name, problem)]
        for description in descriptions:
            description.lifecycle = _Mirror(
                description.metadata, description.lifecycle, self._worker
            )
            for implementation in description.implementations:
                spec = self._contract.specs.get(implementation.hook)
                if spec and spec.is_async:  # Even a plain function must not block the host's loop.
                    implementation.function = awaited(implementation.function)
        return descriptions

    def close(self) -> None:
        self._worker.close()


def cannot_cross(description: Description) -> Iterator[Problem]:
    for implementation in description.implementations:
        if implementation.is_wrapper:
            yield Problem(
                f"wraps `{implementation.hook}`, and a wrapper cannot cross to a worker process: "
                "it has to surround the other plugins' calls in the host.",
                "Take it out of `isolate`, or move the wrapper to a plugin of its own.",
                implementation.place,
            )


class _Mirror(Lifecycle):
    """The host's view of a lifecycle in a worker. It starts the plugin again in each new one."""

    def __init__(self, metadata: Metadata, remote: Any, worker: Worker) -> None:
        super().__init__(metadata)
        self._remote = remote
        self._worker = worker

    def start(self, name: str, config: dict[str, Any], host: object, folder: Path) -> None:
        self.name = name
        start = partial(self._remote.start, name, config, host, folder)
        self._across(start, "starting it", PluginInitializationError)
        self._across(self._copy_state, "starting it", PluginInitializationError)
        self._worker.on_restart[self] = start
        self.status = PluginStatus.ACTIVE

    def stop(self) -> None:
        self.status = PluginStatus.DISABLED
        with self._worker.lock:  # A cancelled call may still be unwinding.
            if self._worker.on_restart.pop(self, None) and self._worker.is_alive():
                self._across(self._remote.stop, "cleanup", PluginCleanupError)

    def _copy_state(self) -> None:
        self.config, self.secrets = self._remote.config, self._remote.secrets
        self.needs = self._remote.needs

    def _across(self, step: Any, during: str, kind: type[PluginError]) -> Any:
        try:
            return step()
        except (Breach, PluginError) as error:
            self.status = PluginStatus.ERROR
            if isinstance(error, PluginError):
                self.error = error
                raise
            self.error = report(self.name, [diagnose(error, during, kind)])
            raise self.error from None
