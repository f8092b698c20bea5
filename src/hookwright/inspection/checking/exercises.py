"""Uses each thing that a plugin offers as the host would, on sample input."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from hookwright.contracts.detection import Detector
from hookwright.contracts.models import Model, ModelConfig, ModelError, Request
from hookwright.contracts.policy import as_policy
from hookwright.contracts.suite import EvalResult, Trace
from hookwright.guardrail import BlockedError, Guardrail
from hookwright.guardrail.engine import Engine
from hookwright.guardrail.reports import read_report
from hookwright.guardrail.rules import check_rules
from hookwright.host.errors import ConfigError
from hookwright.host.problems import Breach
from hookwright.host.returns import compile_check
from hookwright.inspection.checking import samples
from hookwright.inspection.checking.ledger import NotTried
from hookwright.manager import PluginManager


def _expect(value: object, annotation: Any, method: str) -> None:
    if complaint := compile_check(annotation)(value):
        raise Breach(f"returned from `{method}` {complaint}", "Return what the protocol says.")


def _without_argument(item: Any) -> Any:
    """What a suite gets when it names the item and gives nothing after the colon."""
    try:
        return item.using("", Path.cwd()) if hasattr(item, "using") else item
    except Exception as error:
        raise NotTried(f"it needs an argument ({error})") from error


def _detector(name: str, detector: Detector, manager: PluginManager) -> None:
    """A declarative one has met its own examples already, in the check of the hook's answer."""
    for text in [*samples.TEXTS.values(), *getattr(detector, "examples", ())]:
        read_report(detector.detect(text), detector, text)


async def _tool_adapter(name: str, factory: Any, manager: PluginManager) -> None:
    def lookup(*args: object, **kwargs: object) -> str:
        return "The order ships on 3 May."

    with PluginManager({"plugins": {"enabled": False}}) as plain:
        guarded = factory(Guardrail(plain)).wrap_tool("lookup", lookup, "sample")
        _expect(guarded, Callable, "wrap_tool")
        try:
            if inspect.isawaitable(result := guarded(query="When does my order ship?")):
                await result
        except BlockedError:
            raise Breach("blocked a harmless call.", "Raise only if the scan blocks.") from None


def _policy_template(name: str, template: object, manager: PluginManager) -> None:
    engine = Engine(manager.hook.detectors.outcomes())
    if engine.failures:
        raise NotTried("a plugin failed that may have the detectors that it names")
    try:
        check_rules(as_policy(template).rules(), engine)
    except ConfigError as error:
        cause = str(error).replace("policy: ", "")
        raise Breach(f"would be refused: {cause}", "Name what a detector reports.") from None


async def _model(name: str, provider: Any, manager: PluginManager) -> None:
    config = manager.config.model
    is_configured = config is not None and config.provider == name
    try:
        model = provider(config if is_configured else ModelConfig(provider=name))
    except (ConfigError, ModelError) as error:
        if is_configured:
            raise
        raise NotTried(f"it needs a [model] table ({error})") from error
    _expect(model, Model, name)
    try:
        await model.generate(["Say hello."], Request(model.response_fields, max_tokens=8))
    except ModelError as error:
        raise error.__cause__ or error from None
    finally:
        model.close()


async def _evaluator(name: str, evaluator: Any, manager: PluginManager) -> None:
    evaluator = _without_argument(evaluator)
    for text in samples.TEXTS.values():
        judged = await evaluator.evaluate(samples.case(), samples.trace(text))
        _expect(judged, EvalResult, "evaluate")


async def _agent_adapter(name: str, adapter: Any, manager: PluginManager) -> None:
    _expect(await _without_argument(adapter).invoke(samples.case().input_text), Trace, "invoke")


def _reporter(name: str, reporter: Any, manager: PluginManager) -> None:
    _expect(_without_argument(reporter).generate(samples.run()), str, "generate")


async def _storage(name: str, storage: Any, manager: PluginManager) -> None:
    """Nothing is saved, as the settings may lead to a store that is in use."""
    storage = _without_argument(storage)
    await storage.setup()
    try:
        _expect(await storage.load_trace(samples.trace().trace_id), Trace | None, "load_trace")
        _expect(await storage.list_traces(), list[Trace], "list_traces")
    finally:
        await storage.close()


EXERCISES: dict[str, Callable[[str, Any, PluginManager], Awaitable[None] | None]] = {
    "detectors": _detector,
    "adapters": _tool_adapter,
    "policy_templates": _policy_template,
    "models": _model,
    "evaluators": _evaluator,
    "agent_adapters": _agent_adapter,
    "reporters": _reporter,
    "storage_backends": _storage,
}
