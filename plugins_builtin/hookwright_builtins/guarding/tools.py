"""Guards the arguments and results of functions that a model may call."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from hookwright import BlockedError, DataResult, Guardrail, hookimpl

Tool = TypeVar("Tool", bound=Callable[..., Any])
Approver = Callable[[str, DataResult], bool]


class FunctionAdapter:
    def __init__(self, guardrail: Guardrail) -> None:
        self.guardrail = guardrail

    def wrap_tool(
        self, name: str, tool: Tool, agent_id: str | None = None, *, approve: Approver | None = None
    ) -> Tool:
        """The tool with the same signature, redacting what goes in and comes out.

        Arguments cross the `action` boundary and results and errors `output`. A block raises
        `BlockedError`, as does a rule that wants approval unless `approve(name, result)` is True.
        """
        if not callable(tool):
            raise TypeError(f"`{name}` is not a function. Wrap it before making a tool of it")
        is_function = inspect.isroutine(tool) or isinstance(tool, functools.partial)
        code = tool if is_function else cast(Any, tool).__call__
        if inspect.isgeneratorfunction(code) or inspect.isasyncgenfunction(code):
            raise TypeError(f"`{name}` is a generator. Put its text through `guardrail.stream`")
        if inspect.iscoroutinefunction(approve):
            raise TypeError("`approve` is async, and would never be awaited. Make it plain")
        names = _positional_names(tool)

        def check(data: Any, boundary: Any) -> Any:
            scan = functools.partial(
                self.guardrail.scan_data, data, boundary=boundary, tool=name, agent=agent_id
            )
            result = scan()
            # `is True`, because a forgotten `await` or the answer "no" would be truthy.
            if result.action == "require_approval" and approve and approve(name, result) is True:
                result = scan(approved=True)
            if result.blocked:
                raise BlockedError(result) from None
            return result.data

        @contextmanager
        def errors_checked() -> Iterator[None]:
            """Frameworks show a tool's exception to the model, and it may quote a row or a URL."""
            try:
                yield
            except Exception as error:
                if (safe := check(str(error), "output")) == str(error):
                    raise
                error.args = (safe,)
                if str(error) == safe:
                    raise error from None
                raise RuntimeError(f"{type(error).__name__}: {safe}") from None

        def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            # Under its parameter's name, which may be the context that gives a value away.
            named = dict(zip(names, args, strict=False))
            named, rest, kwargs = check((named, args[len(named) :], kwargs), "action")
            with errors_checked():
                return tool(*named.values(), *rest, **kwargs)

        async def finish(result: Any) -> Any:
            with errors_checked():
                result = await result
            return check(result, "output")

        @functools.wraps(tool)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            result = call(args, kwargs)
            return finish(result) if inspect.isawaitable(result) else check(result, "output")

        @functools.wraps(tool)
        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            return await finish(call(args, kwargs))

        return cast(Tool, guarded_async if inspect.iscoroutinefunction(code) else guarded)


def _positional_names(tool: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(tool).parameters.values()
    except ValueError:  # Some functions written in C have no signature.
        return []
    return [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]


class Tools:
    """An adapter for plain and async functions, and so for LangChain and MCP tools."""

    @hookimpl
    def adapters(self) -> dict[str, Any]:
        return {"tools": FunctionAdapter}
