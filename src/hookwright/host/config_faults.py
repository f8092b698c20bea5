"""Faults of a config that show only beside the plugins that it names."""

from collections.abc import Iterable, Iterator

from hookwright.host.errors import SettingsError, suggest, warn
from hookwright.host.plugin import Plugin
from hookwright.host.roster import Roster
from hookwright.host.starter import Starter


def misdirected_isolation(roster: Roster) -> Iterator[str]:
    """Checked before any import, as a plugin that should be isolated must not be imported."""
    config = roster.config
    for name in config.isolate if config.enabled else ():
        if not roster.named(name) and name not in config.optional:
            yield (
                f"`isolate`: there is no plugin `{name}`. Give the name of its file, entry point "
                f"or reference, which is known before import. {_advice(name, roster)}"
            )


def unknown_names(roster: Roster) -> Iterator[str]:
    config = roster.config
    if not config.enabled:
        return
    for name in (*config.disable, *config.optional):
        if not roster.named(name):
            warn(f"The config names `{name}`, but there is no such plugin. {_advice(name, roster)}")
    excused = {roster.key(name) for name in (*config.disable, *config.optional)}
    for name in config.settings:
        if roster.key(name) in excused or roster.named(name):
            continue
        roster.describe([each for each in roster.plugins if not each.builtin])
        # A plugin that failed before it could tell its name may be the one that is meant.
        nameless = any(each.load_error and each.instance is None for each in roster.plugins)
        if not (roster.named(name) or nameless):
            yield f"`settings`: there is no plugin `{name}`. {_advice(name, roster)}"


def refused_settings(plugins: Iterable[Plugin], starter: Starter) -> Iterator[str]:
    for plugin in plugins:
        is_configured = plugin.builtin or starter.settings_of(plugin)
        if isinstance(plugin.load_error, SettingsError) and is_configured:
            yield str(plugin.load_error)


def _advice(name: str, roster: Roster) -> str:
    return suggest(name, [*(plugin.name for plugin in roster.plugins), *roster.builtin_names])
