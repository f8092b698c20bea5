"""What a plugin may declare about itself."""

from enum import StrEnum

from pydantic import AliasChoices, Field

from hookwright.host.metadata import Metadata


class PluginType(StrEnum):
    CRITIC = "critic"
    VALIDATOR = "validator"
    STORAGE = "storage"
    MIDDLEWARE = "middleware"
    TOOL = "tool"
    EVALUATOR = "evaluator"
    ADAPTER = "adapter"
    REPORTER = "reporter"


# A plugin of each type implements one of these hooks.
HOOKS_OF_TYPE = {
    PluginType.CRITIC: ("critique",),
    PluginType.VALIDATOR: ("validate",),
    PluginType.STORAGE: ("storage_backends",),
    PluginType.EVALUATOR: ("evaluators",),
    PluginType.ADAPTER: ("agent_adapters", "adapters"),
    PluginType.REPORTER: ("reporters",),
}


class PluginMetadata(Metadata):
    """`plugin_type` is None for a plugin that no type fits, such as a detector or a tagger."""

    version: str
    author: str
    description: str
    plugin_type: PluginType | None
    host_version: str = Field(
        default=">=0.1.0", validation_alias=AliasChoices("host_version", "sifaka_version")
    )
    python_version: str = ">=3.10"
    homepage: str | None = None
    documentation: str | None = None
    license: str | None = None
    keywords: list[str] = Field(default_factory=list)
