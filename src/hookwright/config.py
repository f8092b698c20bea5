"""The whole config, and the files in which it may stand."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from pydantic import Field

from hookwright.contracts.models import ModelConfig
from hookwright.contracts.policy import GuardrailConfig, PolicyChoice
from hookwright.contracts.suite import SuiteConfig
from hookwright.host.config import PluginsConfig, Table, parse_config, read_document
from hookwright.host.errors import ConfigError, quoted

CONFIG_NAMES = ("hookwright.toml", "hookwright.yaml", "hookwright.yml", "pyproject.toml")


class Config(Table):
    plugins: PluginsConfig = Field(default={}, validate_default=True)
    policy: PolicyChoice = "default"
    guardrail: GuardrailConfig = Field(default={}, validate_default=True)
    model: ModelConfig | None = None
    suite: SuiteConfig = Field(default={}, validate_default=True)


def load_config(path: str | PathLike[str]) -> Config:
    """Read a TOML or YAML config, or the `[tool.hookwright]` table of a TOML file."""
    path = Path(path).expanduser()
    data = read_document(path)
    table = _tool_table(data)
    if table is None and path.name == "pyproject.toml":
        raise ConfigError(f"{path}: there is no `[tool.hookwright]` table.")
    return parse_config(Config, data if table is None else table, path)


def find_config(folder: Path) -> Path | None:
    """The one config in a folder, if there is one."""
    found = [
        path
        for path in map(folder.joinpath, CONFIG_NAMES)
        if path.is_file() and (path.name != "pyproject.toml" or _configures_us(path))
    ]
    if len(found) > 1:
        names = quoted(path.name for path in found)
        raise ConfigError(f"There are several configs here: {names}. Keep one, or use --config.")
    return found[0] if found else None


def _configures_us(pyproject: Path) -> bool:
    # Another project's broken pyproject.toml is no reason to stop.
    mentions_us = b"hookwright" in pyproject.read_bytes()
    return mentions_us and _tool_table(read_document(pyproject)) is not None


def _tool_table(data: object) -> object:
    tool = data.get("tool") if isinstance(data, dict) else None
    return tool.get("hookwright") if isinstance(tool, dict) else None
