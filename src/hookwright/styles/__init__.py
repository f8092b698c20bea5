"""The ways to write a plugin. Each is converted once, at load, into the host's one record."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hookwright import __version__
from hookwright.host.contract import Contract
from hookwright.host.description import Description
from hookwright.host.errors import quoted
from hookwright.host.problems import Problem
from hookwright.host.specs import Spec
from hookwright.styles import exports, factories, interface, native, taggers
from hookwright.styles.metadata import HOOKS_OF_TYPE, PluginMetadata, PluginType

_BASES = (interface.PluginInterface, factories.PluginBase, taggers.TaggerBase)


class Styles(Contract):
    strict = True
    version = __version__

    def add_specs(self, namespace: object) -> dict[str, Spec]:
        specs = super().add_specs(namespace)
        for name in specs.keys() & factories.EVENTS:
            specs[name].only_warns = True
        return specs

    def is_plugin_class(self, cls: type) -> bool:
        has_metadata = isinstance(getattr(cls, "metadata", None), PluginMetadata)
        return issubclass(cls, _BASES) or has_metadata or super().is_plugin_class(cls)

    def convert(self, target: Any, name: str) -> Description:
        if issubclass(target if isinstance(target, type) else type(target), taggers.TaggerBase):
            description = taggers.describe(target, name)
        else:
            instance = target() if isinstance(target, type) else target
            if isinstance(instance, interface.PluginInterface):
                description = interface.describe(instance)
            elif isinstance(instance, factories.PluginBase):
                description = factories.describe(instance)
            else:
                description = native.describe(instance, name)
        self._add_marked(description)
        exports.add(description)
        factories.add(description)
        taggers.enforce(description)
        description.problems += _type_against_hooks(description)
        return description

    def _add_marked(self, description: Description) -> None:
        """Any style may have `@hookimpl` methods too. A marker on a style's own method wins."""
        marked = self.marked_implementations(description.instance)
        places = {each.place for each in marked}
        unmarked = [each for each in description.implementations if each.place not in places]
        description.implementations = unmarked + marked


def _type_against_hooks(description: Description) -> Iterator[Problem]:
    kind = getattr(description.metadata, "plugin_type", None)
    hooks = {each.hook for each in description.implementations}
    description.is_service = kind is PluginType.TOOL
    if kind is PluginType.MIDDLEWARE and not any(i.is_wrapper for i in description.implementations):
        fix = "Give it a generator marked `@hookimpl(wrapper=True)`."
        yield Problem("its type is `middleware`, but it wraps no hook.", fix)
    only_listens = hooks and hooks <= factories.EVENTS
    if kind in HOOKS_OF_TYPE and hooks.isdisjoint(HOOKS_OF_TYPE[kind]) and not only_listens:
        wanted = HOOKS_OF_TYPE[kind][0]
        yield Problem(
            f"its type is `{kind}`, but it implements {quoted(sorted(hooks)) or 'no hook'}.",
            f"Implement `{wanted}`, or change `plugin_type`.",
        )
