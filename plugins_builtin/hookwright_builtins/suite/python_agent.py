"""The `python` agent adapter."""

import asyncio
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from traceback import extract_tb
from typing import Any

from hookwright import AdapterProtocol, ConfigError, PluginError, Trace, hookimpl

_USAGE = "Write python:FILE.py:FUNCTION or python:MODULE:FUNCTION."


class PythonAgent:
    """Runs a Python function, plain or async, as the agent."""

    name = "python"

    @hookimpl
    def agent_adapters(self) -> list[AdapterProtocol]:
        return [self]

    def using(self, target: str | Callable[..., Any], folder: Path) -> AdapterProtocol:
        function = _import(target, folder) if isinstance(target, str) else target
        if not callable(function):
            raise ConfigError(f"`{target}` is not a function. {_USAGE}")
        return _Function(function)

    async def invoke(self, input_text: str, **kwargs: Any) -> Trace:
        raise ConfigError(f"The `python` agent needs a function. {_USAGE}")


class _Function:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.name: str = getattr(function, "__name__", type(function).__name__)

    async def invoke(self, input_text: str, **kwargs: Any) -> Trace:
        if inspect.iscoroutinefunction(self.function):
            answer = self._call(input_text)
        else:
            answer = await asyncio.to_thread(self._call, input_text)
        if inspect.isawaitable(answer):
            with _blaming("The agent"):
                answer = await answer
        if isinstance(answer, Trace):
            return answer
        if not isinstance(answer, str):
            raise PluginError(
                f"The agent returned {type(answer).__name__}. Return a str or a Trace."
            )
        return Trace(agent_name=self.name, input_text=input_text, output_text=answer)

    def _call(self, input_text: str) -> Any:
        with _blaming("The agent"):
            return self.function(input_text)


@contextmanager
def _blaming(subject: str, kind: type[PluginError] = PluginError) -> Iterator[None]:
    """Lay an exception at the door of the user's code rather than of this adapter."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = extract_tb(error.__traceback__)
        own = [f for f in frames if f.filename != __file__ and "importlib" not in f.filename]
        place = f" ({Path(own[0].filename).name}:{own[0].lineno})" if own else ""
        detail = f": {error}" if str(error) else "."
        raise kind(f"{subject}{place} raised {type(error).__name__}{detail}") from error


def _import(target: str, folder: Path) -> object:
    source, _, attribute = target.rpartition(":")
    if not source or not attribute:
        raise ConfigError(f"`{target}` names no function. {_USAGE}")
    file = (folder / Path(source).expanduser()).resolve() if source.endswith(".py") else None
    if file and not file.is_file():
        raise ConfigError(f"The agent's file {file} does not exist.")
    # An agent is a program of its own, and imports its neighbours as it would if run by itself.
    home = str(file.parent if file else folder)
    if home not in sys.path:
        sys.path.insert(0, home)
    with _blaming(f"Importing `{target}`", ConfigError):
        module = _import_file(file) if file else import_module(source)
        return attrgetter(attribute)(module)


def _import_file(file: Path) -> object:
    # Its own name, so that a file called json.py shadows nothing that is already imported.
    spec = spec_from_file_location(f"_hookwright_agent_{file.stem}", file)
    assert spec and spec.loader, "a .py file always has a loader"
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
