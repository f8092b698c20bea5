"""A plugin host on pluggy. Names are imported when first used, so start-up pays for no more."""

from importlib import import_module

__version__ = "0.1.0"

_MODULES = {
    "contracts.detection": "Detector Finding PatternDetector ToolAdapter",
    "contracts.models": "Model ModelConfig ModelError Request Response",
    "contracts.review": "CritiqueResult Generation TextResult ValidationResult",
    "contracts.suite": "AdapterProtocol CaseResult EvalResult EvaluatorProtocol ModelCall "
    "ReporterProtocol Run RunStorageProtocol StorageProtocol TestCase ToolCall Totals Trace Verdict",
    "guardrail": "BlockedError Guardrail ScanResult",
    "host.errors": "ConfigError InputError PluginActivationError PluginCallError "
    "PluginCleanupError PluginConfigurationError PluginDeactivationError PluginDependencyError "
    "PluginDiscoveryError PluginError PluginInitializationError PluginRegistrationError "
    "PluginVersionError printable suggest",
    "host.config": "ConfigPath read_document",
    "config": "Config load_config",
    "host.host": "Host",
    "host.lifecycle": "PluginStatus",
    "host.outcomes": "Outcome",
    "host.schema": "Data",
    "hookspecs": "hookimpl",
    "manager": "PluginManager",
    "pipeline": "BulkReport TextReport run_files run_text",
    "registry": "PluginLoader PluginRegistry discover_and_load_plugins get_plugin "
    "get_plugin_loader get_plugin_registry list_plugins load_all_plugins "
    "load_plugins_from_directory load_plugins_from_entry_points register_plugin",
    "review": "Review improve",
    "styles.context": "Context",
    "styles.factories": "AdapterPlugin EvaluatorPlugin PluginBase ReporterPlugin StoragePlugin",
    "styles.interface": "CriticPlugin PluginInterface ValidatorPlugin",
    "styles.metadata": "PluginMetadata PluginType",
    "styles.taggers": "TaggerBase",
    "suite": "run_suite",
    "tagging": "Tagged load_plugin tag",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]
