"""What a plugin is given when it starts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hookwright.host.errors import PluginDependencyError
from hookwright.host.lifecycle import Lifecycle
from hookwright.host.metadata import canonical

if TYPE_CHECKING:
    from hookwright.contracts.models import Model
    from hookwright.manager import PluginManager


class Context:
    """A plugin's settings, the model, and the tools that it depends on."""

    def __init__(self, settings: Any = None, model: Model | None = None) -> None:
        self.settings = settings
        self.name = ""
        self.manager: PluginManager | None = None
        self._model = model
        self._dependencies: list[str] = []

    @classmethod
    def of(cls, lifecycle: Lifecycle) -> Context:
        context = cls(lifecycle.config if lifecycle.settings is None else lifecycle.settings)
        context.name, context.manager = lifecycle.name, lifecycle.host
        context._dependencies = lifecycle.metadata.dependencies
        return context

    @property
    def model(self) -> Model | None:
        """None if the config has no `[model]`."""
        return self._model if self.manager is None else self.manager.model

    def tool(self, name: str) -> Any:
        """The running plugin of that name, which this one must list in `dependencies`."""
        if canonical(name) not in map(canonical, self._dependencies):
            raise PluginDependencyError(
                f"`{name}` is not in `metadata.dependencies`. Add it there."
            )
        found = self.manager.get_plugin(name) if self.manager else None
        if found is None:
            raise PluginDependencyError(f"`{name}` is not loaded. Run this plugin in a manager.")
        return found
