"""Guards registered with pluggy, which settles their order and runs the sync ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import pluggy

from hookwright.host.contract import Contract
from hookwright.host.errors import PluginError
from hookwright.host.guards import Guard
from hookwright.host.metadata import canonical
from hookwright.host.plugin import Plugin
from hookwright.host.problems import Problem
from hookwright.host.specs import Spec
from hookwright.host.wrappers import wrapper_for


@dataclass(slots=True)
class BoundHook:
    spec: Spec
    dispatch: Callable[..., Any]
    wrappers: list[Guard]  # Outermost first.
    guards: list[Guard]  # In call order.
    absent: list[tuple[Plugin, PluginError]]  # Those that may implement the hook, but cannot run.


class Binding:
    """One pluggy manager, for one set of plugins.

    A change of plugins makes a new binding. So calls under way keep a whole set, without a lock.
    """

    def __init__(self, contract: Contract) -> None:
        self.hooks: dict[str, BoundHook] = {}
        self._pluggy = pluggy.PluginManager(contract.project)
        self._strict = contract.strict

    def bind(self, key: str, spec: Spec, plugins: Iterable[Plugin], only: str) -> BoundHook:
        marker = pluggy.HookspecMarker(self._pluggy.project_name)
        firstresult = bool(spec.options.get("firstresult"))
        # To pluggy every hook takes one argument, the call. Guards pick the real ones from it.
        self._pluggy.add_hookspecs(_holding(key, marker(lambda call: None, firstresult)))
        absent = []
        concerned = [plugin for plugin in plugins if plugin.may_implement(spec.name)]
        for plugin in reversed(concerned):  # pluggy calls the last registered first.
            is_asked = not only or canonical(only) in plugin.names
            if plugin.started and not plugin.load_error:
                for implementation in plugin.implementations:
                    if implementation.hook == spec.name and (is_asked or implementation.is_wrapper):
                        self._register(key, Guard(plugin, implementation, spec, self._strict))
            elif is_asked and not spec.only_warns and (self._strict or plugin.load_error):
                cause = f"is still starting, and cannot answer `{spec.name}` yet."
                fix = "Call hooks after start, not during it."
                absent.append((plugin, plugin.load_error or plugin.report([Problem(cause, fix)])))
        caller: pluggy.HookCaller = getattr(self._pluggy.hook, key)
        ordered: list[Guard] = [vars(each.plugin)["guard"] for each in caller.get_hookimpls()[::-1]]
        self.hooks[key] = BoundHook(
            spec,
            caller,
            wrappers=[guard for guard in ordered if guard.implementation.is_wrapper],
            guards=[guard for guard in ordered if not guard.implementation.is_wrapper],
            absent=absent[::-1],
        )
        return self.hooks[key]

    def _register(self, key: str, guard: Guard) -> None:
        options, is_wrapper = guard.implementation.options, guard.implementation.is_wrapper

        mark = pluggy.HookimplMarker(self._pluggy.project_name)(
            wrapper=is_wrapper,
            tryfirst=bool(options.get("tryfirst")),
            trylast=bool(options.get("trylast")),
            specname=key,
        )
        holder = _holding("run", mark(wrapper_for(guard) if is_wrapper else guard.answerer()))
        vars(holder)["guard"] = guard
        self._pluggy.register(holder, str(id(holder)))


def _holding(name: str, function: object) -> ModuleType:
    holder = ModuleType(name)
    setattr(holder, name, function)
    return holder
