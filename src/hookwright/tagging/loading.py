"""Finding one tagger class, for an application that drives it without a manager."""

import inspect
from importlib import import_module
from types import ModuleType

from hookwright import hookspecs
from hookwright.host.config import PluginsConfig
from hookwright.host.discovery import Discovery
from hookwright.host.errors import PLUGIN_FAULTS, PluginDiscoveryError, quoted
from hookwright.host.importing import Importer
from hookwright.host.problems import Problem, diagnose, report
from hookwright.styles import Styles
from hookwright.styles.taggers import TaggerBase, breaches


def load_plugin(name: str) -> type[TaggerBase]:
    """The checked tagger class that `name` stands for, which is written as in `[plugins] load`."""
    styles = Styles("hookwright")
    styles.add_specs(hookspecs)
    discovery = Discovery(PluginsConfig(), styles, import_module("hookwright_builtins").BUILTINS)
    candidate = discovery.reference(name, discovery.entry_points("hookwright"))
    if candidate is None:
        raise PluginDiscoveryError("\n".join(discovery.faults).removeprefix("`load`: "))
    try:
        found = _taggers_in(Importer(styles).load(candidate))
        problems = breaches(found[0]) if len(found) == 1 else [_not_one(name, found)]
        if not problems:
            found[0].validate_contract()
            return found[0]
    except PLUGIN_FAULTS as error:
        raise report(name, [diagnose(error, "loading it", PluginDiscoveryError)]) from error
    raise report(name, problems)


def _taggers_in(target: object) -> list[type[TaggerBase]]:
    """A module's own taggers or, if it has none, those it re-exports. Abstract bases stay out."""
    members = vars(target).values() if isinstance(target, ModuleType) else [target]
    found = {each for each in members if isinstance(each, type) and issubclass(each, TaggerBase)}
    found -= {each for each in found if inspect.isabstract(each) and each.__subclasses__()}
    found -= {TaggerBase}
    own = [each for each in found if each.__module__ == getattr(target, "__name__", None)]
    return sorted(own or found, key=lambda each: each.__name__)


def _not_one(name: str, found: list[type[TaggerBase]]) -> Problem:
    if not found:
        return Problem("holds no tagger.", "Subclass `TaggerBase`.", kind=PluginDiscoveryError)
    cause = f"holds the taggers {quoted(each.__name__ for each in found)}."
    return Problem(
        cause, f"Choose one, as in `{name}:{found[0].__name__}`.", kind=PluginDiscoveryError
    )
