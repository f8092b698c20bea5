"""From what the user named to the records of the plugins to check. Nothing is imported."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from hookwright.host.candidates import Candidate
from hookwright.host.discovery import Discovery
from hookwright.host.errors import ConfigError, InputError
from hookwright.host.host import Host
from hookwright.host.metadata import canonical
from hookwright.host.plugin import Plugin
from hookwright.inspection.checking.project import Project


def select(host: Host, target: str | None, project: Project | None) -> list[Plugin] | None:
    """None for a bare name that may be a plugin's own, which only an import can tell.

    The other configured plugins get records too, as the target may depend on them.
    """
    discovery = Discovery(host.plugins_config, host.contract, host.builtins)
    configured = discovery.candidates()
    if discovery.faults:
        raise ConfigError("\n".join(discovery.faults))
    wanted = None if target is None else _candidates(host, target, project, configured)
    if wanted is None:
        host.roster.add(configured)
        return host.plugins if target is None else None
    host.roster.disabled.clear()  # Whoever names a plugin wants it checked.
    host.roster.add([*wanted, *configured])
    keys = set(map(_key, wanted))
    chosen = [plugin for plugin in host.plugins if _key(plugin.candidate) in keys]
    for plugin in host.plugins:
        is_rival = any(canonical(plugin.name) == name for name, _ in keys)
        if is_rival and plugin not in chosen:  # Such as the installed copy of a file.
            plugin.skipped = "replaced by the target of the check"
    return chosen


def _key(candidate: Candidate) -> tuple[str, str]:
    return canonical(candidate.name), candidate.reference


def _candidates(
    host: Host, target: str, project: Project | None, configured: list[Candidate]
) -> list[Candidate] | None:
    # A target is relative to the working directory, and not to the config.
    changes = {"folder": Path.cwd(), "enabled": True, "optional": []}
    discovery = Discovery(
        host.plugins_config.model_copy(update=changes), host.contract, host.builtins
    )
    if project:
        return list(filter(project.declares, discovery.entry_points(host.project_name)))
    if (folder := Path(target).expanduser()).is_dir():
        if (folder / "__init__.py").is_file():
            return _candidates(host, str(folder / "__init__.py"), None, configured)
        if files := discovery.files([target]):
            return files
        raise InputError(f"{target} holds neither a pyproject.toml nor a Python file.")
    if namesakes := [each for each in configured if canonical(target) == canonical(each.name)]:
        outside = [each for each in namesakes if each.kind != "built-in"]
        return [replace(each, may_be_empty=False) for each in outside or namesakes[:1]]
    if found := discovery.reference(target, configured):
        return [found]
    if target.lower().partition(":")[0].endswith(".py") or "/" in target:
        raise InputError(f"There is no file or folder `{target}`.")
    return None
