"""The callables behind `host.hook.NAME`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self, TypeVar, cast

from pluggy import HookImpl, HookimplOpts

from hookwright.host.errors import quoted, suggest
from hookwright.host.outcomes import Call, Outcome
from hookwright.host.specs import Spec

if TYPE_CHECKING:
    from hookwright.host.binding import BoundHook
    from hookwright.host.dispatcher import Dispatcher

P = ParamSpec("P")
T = TypeVar("T")
_NO_OPTIONS = dict.fromkeys(HookimplOpts.__annotations__)


class BaseHook:
    def __init__(self, spec: Spec, dispatcher: Dispatcher, only: str = "") -> None:
        self.name = spec.name
        self.spec = spec
        self._dispatcher = dispatcher
        self._only = only
        self._key = f"{spec.name}:{only}"
        self._parameters = frozenset(spec.parameters)

    def __repr__(self) -> str:
        return f"<Hook {self.name}>"

    def only(self, plugin: str) -> Self:
        """The same hook, answered by that plugin alone. Wrappers still run."""
        return type(self)(self.spec, self._dispatcher, plugin)

    def is_implemented(self) -> bool:
        """Whether a call would have any outcome, counting plugins that failed to load."""
        bound = self._bound()
        return bool(bound.guards or bound.wrappers or bound.absent)

    def get_hookimpls(self) -> list[HookImpl]:
        """The plugins' own functions, as pluggy lists them: the one called first comes last."""
        bound = self._bound()
        return [
            HookImpl(each.plugin.instance, each.plugin.name, each.implementation.function, options)
            for each in (*bound.wrappers, *bound.guards)[::-1]
            for options in [cast("HookimplOpts", _NO_OPTIONS | dict(each.implementation.options))]
        ]

    def call_order(self) -> list[str]:
        """The plugins that a call would run, wrappers first."""
        bound = self._bound()
        return [guard.plugin.name for guard in (*bound.wrappers, *bound.guards)]

    def _bound(self) -> BoundHook:
        return self._dispatcher.bound(self._key, self.spec, self._only)

    def _prepare(self, call: Call, positional: tuple[object, ...]) -> BoundHook:
        bound = self._dispatcher.binding.hooks.get(self._key) or self._bound()
        if positional or call.arguments.keys() != self._parameters:
            self._complete(call, positional, bound)
        for plugin, error in bound.absent:
            call.fail(plugin, error)
        return bound

    def _complete(self, call: Call, positional: tuple[object, ...], bound: BoundHook) -> None:
        """Fill in defaults, and refuse a wrong call before any plugin is blamed for it."""
        given = call.arguments = self.spec.defaults | call.arguments
        if self._dispatcher.contract.strict and not self.spec.only_warns:
            wrong = self._parameters.symmetric_difference(given)
        else:  # As in pluggy, a call may give more, and may omit what no plugin asks for.
            asking = [guard.implementation for guard in (*bound.wrappers, *bound.guards)]
            wrong = frozenset(
                n for i in asking for n in (*i.positional, *i.keywords) if n not in given
            )
        if positional or wrong:
            raise TypeError(
                f"`{self.name}` takes the keyword arguments {quoted(self.spec.parameters)}"
                + (f"; check {quoted(sorted(wrong))}." if not positional else ", and no others.")
            )

    def _result(self, call: Call) -> Any:
        if call.failed and not self.spec.only_warns:
            raise call.error(self.name, call.result)
        return call.result


class Hook(BaseHook, Generic[P, T]):
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[T]:
        """Run every plugin. If any failed, raise one PluginCallError that names them all."""
        call = self._run(args, kwargs)
        result: list[T] = self._result(call) if call.failed else call.result
        return result

    def outcomes(self, *args: P.args, **kwargs: P.kwargs) -> list[Outcome[T]]:
        """Run every plugin, and tell who answered what. No plugin can make this raise."""
        return self._run(args, kwargs).outcomes()

    def call_historic(
        self,
        result_callback: Callable[[Any], object] | None = None,
        kwargs: dict[str, Any] | None = None,
    ) -> None:
        """Call now, and again for each plugin that starts later."""
        if not self.spec.options.get("historic"):
            raise TypeError(f"`{self.name}` is not a historic hook.")
        with self._dispatcher.lock:
            self._bound()
            arguments = self.spec.defaults | (kwargs or {})
            self._dispatcher.history.append((self.spec, arguments, result_callback))
            call = self._run((), arguments)
        for value in call.result if result_callback else ():
            result_callback(value)  # type: ignore[misc]
        self._result(call)

    def _run(self, positional: tuple[object, ...], arguments: dict[str, Any]) -> Call:
        call, dispatcher = Call(arguments), self._dispatcher
        dispatcher.calls.add(call)
        try:
            call.result = self._prepare(call, positional).dispatch(call=call)
        finally:
            dispatcher.leave(call)
        return call


class AsyncHook(BaseHook, Generic[P, T]):
    async def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[T]:
        """Run every plugin at once. If any failed, raise one PluginCallError that names them."""
        result: list[T] = self._result(await self._run(args, kwargs))
        return result

    async def outcomes(self, *args: P.args, **kwargs: P.kwargs) -> list[Outcome[T]]:
        """Run every plugin at once, and tell who answered what. No plugin can make this raise."""
        return (await self._run(args, kwargs)).outcomes()

    async def _run(self, positional: tuple[object, ...], arguments: dict[str, Any]) -> Call:
        call, dispatcher = Call(arguments), self._dispatcher
        dispatcher.calls.add(call)
        try:
            bound = self._prepare(call, positional)
            call.result = await self._concurrently(bound, call, dispatcher.timeout)
        finally:
            dispatcher.leave(call)
        return call

    @cached_property
    def _concurrently(self) -> Callable[..., Any]:
        from hookwright.host.concurrency import run  # Sync callers are spared asyncio's import.

        return run


class Relay:
    """Holds one attribute for each hook."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"There is no hook `{name}`. {suggest(name, vars(self))}")
