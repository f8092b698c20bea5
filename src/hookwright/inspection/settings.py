"""A plugin's settings, in a form that may be shown."""

from typing import Any

from pydantic_core import to_jsonable_python

from hookwright.host.plugin import Plugin
from hookwright.host.secrets import masked, secrets_in
from hookwright.styles.native import settings_model


def settings_of(plugin: Plugin) -> dict[str, Any]:
    """Those in force or, before it has started, the defaults that it declares."""
    if plugin.description is None:
        return {}
    lifecycle = plugin.description.lifecycle
    if lifecycle.settings is not None:
        return lifecycle.config | lifecycle.settings.model_dump(by_alias=True)
    model = None if plugin.isolated else settings_model(plugin.instance)
    defaults = {
        field.alias or name: field.get_default(call_default_factory=True, validated_data={})
        for name, field in (model.model_fields if model else {}).items()
        if not field.is_required()
    }
    return defaults | (plugin.metadata.default_config or {}) | lifecycle.config


def shown(data: dict[str, Any], plugin: Plugin) -> dict[str, Any]:
    """Plain data in which each secret, and whatever stands under a secret key, is `***`."""
    plain = to_jsonable_python(data, serialize_unknown=True, bytes_mode="base64")
    schema = {"config_schema": plain.pop("config_schema")} if "config_schema" in plain else {}
    secrets = {
        *secrets_in(plain),
        *(plugin.description.lifecycle.secrets if plugin.description else ()),
    }
    hidden: dict[str, Any] = masked(_by_key(plain) | schema, secrets)
    return hidden


def _by_key(value: Any, key: str = "") -> Any:
    """Also hides what is too short, or too little like text, to be searched for: a PIN."""
    if isinstance(value, dict):
        return {name: _by_key(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_by_key(item, key) for item in value]
    is_count = isinstance(value, int) and "token" in key.lower()  # Such as `max_tokens`.
    is_secret_key = any(secrets_in({key: "any value"}))
    return "***" if value and is_secret_key and not (is_count or value is True) else value
