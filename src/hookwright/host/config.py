"""The `[plugins]` table, and the reading of config files."""

from __future__ import annotations

import json
import tomllib
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, ValidationError, ValidationInfo, model_validator

from hookwright.host.errors import ConfigError, explain
from hookwright.host.schema import Data

Model = TypeVar("Model", bound=Data)


def _resolve(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).absolute()


# A path in a config or in a plugin's settings, which is relative to the config file.
ConfigPath = Annotated[Path, AfterValidator(_resolve)]


class Table(Data):
    """A table of the config, in which a key left empty (YAML's null) keeps its default."""

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}


class PluginsConfig(Table):
    enabled: bool = True
    auto_discover: bool = True
    plugin_files: list[str] = Field(default_factory=list)
    load: list[str] = Field(default_factory=list)
    disable: list[str] = Field(default_factory=list)
    optional: list[str] = Field(default_factory=list)
    isolate: list[str] = Field(default_factory=list)
    timeout: float = Field(default=60, gt=0, le=86_400)
    max_restarts: int = Field(default=5, ge=0)
    settings: dict[str, dict[str, Any] | None] = Field(default_factory=dict)
    folder: ConfigPath = Field(default=Path(), validate_default=True)


def parse_config(model: type[Model], data: object, path: Path | None = None) -> Model:
    """Validate a config, and report all of its faults at once."""
    if isinstance(data, model):
        return data
    try:
        context = {"folder": path.absolute().parent if path else Path.cwd()}
        return model.model_validate({} if data is None else data, context=context)
    except ValidationError as error:
        lines = explain(error, model)
        raise ConfigError("\n".join(f"{path or 'config'}: {line}" for line in lines)) from None


def read_document(path: str | PathLike[str]) -> Any:
    """The data in a TOML, YAML or JSON file."""
    parsers = {".toml": tomllib.loads, ".yaml": _yaml, ".yml": _yaml, ".json": json.loads}
    parse: Any = parsers.get(Path(path).suffix.lower())
    if parse is None:
        raise ConfigError(f"{path}: the name must end in {', '.join(parsers)}.")
    try:
        return parse(Path(path).expanduser().read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise ConfigError(f"{path}: the data is nested too deeply.") from None
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from None


def _yaml(text: str) -> Any:
    from hookwright.host.strict_yaml import load

    return load(text)
