"""What a plugin says of itself."""

from typing import Any

from pydantic import Field

from hookwright.host.schema import Data


class Metadata(Data):
    """The part of a plugin's metadata that the host acts on. Empty means not stated."""

    name: str
    version: str = ""
    description: str = ""
    dependencies: list[str] = Field(default_factory=list)
    host_version: str = ""
    python_version: str = ""
    config_schema: dict[str, Any] | None = None
    default_config: dict[str, Any] | None = None


def canonical(name: str) -> str:
    """The form in which plugin names are compared."""
    return name.replace("-", "_").lower()
