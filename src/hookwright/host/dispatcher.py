"""Keeps calls and changes of plugins apart, without making either wait for the other."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from typing import Any

from hookwright.host.binding import Binding, BoundHook
from hookwright.host.contract import Contract
from hookwright.host.plugin import Plugin
from hookwright.host.specs import Spec


class Dispatcher:
    def __init__(
        self, contract: Contract, timeout: float, ready: Callable[[str], list[Plugin]]
    ) -> None:
        """`ready` starts the plugins that wait for a hook, and returns all plugins."""
        self.contract = contract
        self.timeout = timeout
        self.lock = threading.RLock()  # Held for every change, and by no call of a bound hook.
        self.binding = Binding(contract)
        self.revision = 0
        self.calls: set[object] = set()
        self.history: list[tuple[Spec, dict[str, Any], Callable[[Any], object] | None]] = []
        self._ready = ready
        self._waiting: list[tuple[set[object], Callable[[], object]]] = []
        self._waiting_lock = threading.Lock()

    def bound(self, key: str, spec: Spec, only: str) -> BoundHook:
        with self.lock:
            if found := self.binding.hooks.get(key):
                return found
            plugins = self._ready(spec.name)
            # If a plugin calls a hook while it starts, no other call may see that partial set.
            is_partial = any(plugin.loading for plugin in plugins)
            binding = Binding(self.contract) if is_partial else self.binding
            return binding.hooks.get(key) or binding.bind(key, spec, plugins, only)

    def changed(self, plugins: Iterable[Plugin]) -> None:
        """Drop the binding if these plugins bear on a hook that it holds."""
        hooks = {bound.spec.name for bound in self.binding.hooks.values()}
        if any(plugin.may_implement(hook) for plugin in plugins for hook in hooks):
            self.reset()

    def reset(self) -> None:
        self.binding = Binding(self.contract)
        self.revision += 1

    def leave(self, call: object) -> None:
        self.calls.discard(call)
        if self._waiting:
            self._run_due()

    def after_current_calls(self, action: Callable[[], object]) -> bool:
        """Have the last of the calls now under way run `action`. False if there are none."""
        if not (current := self.calls.copy()):
            return False
        with self._waiting_lock:
            self._waiting.append((current, action))
        self._run_due()
        return True

    def _run_due(self) -> None:
        due = []
        with self._waiting_lock:
            # In order, so that a plugin is cleaned up before those that it depends on.
            while self._waiting and self._waiting[0][0].isdisjoint(self.calls.copy()):
                due.append(self._waiting.pop(0)[1])
        for action in due:
            action()


class Pin:
    """Counts as a call under way, so that no plugin is cleaned up inside the `with` block."""

    __slots__ = ("_dispatcher",)

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    def __enter__(self) -> None:
        self._dispatcher.calls.add(self)

    def __exit__(self, *exception: object) -> None:
        self._dispatcher.leave(self)
