"""What a worker needs to build the same pipeline as its client, and to prove that it did."""

from __future__ import annotations

from dataclasses import dataclass

from hookwright import __version__
from hookwright.config import Config
from hookwright.host.errors import PluginError
from hookwright.manager import PluginManager
from hookwright.pipeline.executors import WorkerError
from hookwright.pipeline.text import Pipeline


@dataclass(frozen=True)
class Job:
    config: Config
    plugins: frozenset[str]

    @classmethod
    def of(cls, pipeline: Pipeline) -> Job:
        return cls(pipeline.manager.config, _lineup(pipeline))

    def start(self, worker: str) -> Pipeline:
        """The worker's pipeline. Whoever calls this closes it, and then its manager."""
        manager = PluginManager(self.config)
        try:
            pipeline = Pipeline(manager)
            self._compare(pipeline)
        except PluginError as error:
            manager.close()
            raise WorkerError(f"{worker} is refused: {error}") from None
        return pipeline

    def _compare(self, pipeline: Pipeline) -> None:
        own = _lineup(pipeline)
        if own != self.plugins:
            sides = {"It lacks": self.plugins - own, "Only it has": own - self.plugins}
            lines = [
                f"{side}: {', '.join(sorted(names))}." for side, names in sides.items() if names
            ]
            lines += [str(plugin.load_error) for plugin in pipeline.plugins() if plugin.load_error]
            lines.append(
                "Install the same plugins everywhere, and name them in the config: "
                "workers cannot see objects that were registered in code."
            )
            raise PluginError("\n  ".join(["its plugins differ.", *lines]))


def _lineup(pipeline: Pipeline) -> frozenset[str]:
    names = (
        " ".join(filter(None, [plugin.name, plugin.version, "(failed)" * bool(plugin.load_error)]))
        for plugin in pipeline.plugins()
    )
    return frozenset([f"hookwright {__version__}", *names])
