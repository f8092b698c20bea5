"""From prompts or saved responses to tags."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from hookwright.contracts.models import Model, Request, Response
from hookwright.contracts.tagging import Needs, check_rows, union
from hookwright.host.errors import ConfigError, PluginError
from hookwright.host.outcomes import Outcome
from hookwright.host.plugin import Plugin
from hookwright.host.problems import Breach
from hookwright.tagging.window import Window

if TYPE_CHECKING:
    from hookwright.manager import PluginManager


@dataclass
class Tagged:
    """What came of the item at `index`. It is complete without `failures` and a `problem`."""

    index: int
    response: Response
    tags: dict[str, dict[str, float]] = field(default_factory=dict)  # by tagger
    failures: list[PluginError] = field(default_factory=list)
    problem: str | None = None  # A saved response lacks what a tagger needs, and has no tags.


async def tag(manager: "PluginManager", items: Iterable[str | Response]) -> AsyncIterator[Tagged]:
    """Tag each item, in order. A string is a prompt, which the manager's model answers first.

    All that the model has finished is yielded before a ModelError or an interruption is raised.
    """
    if isinstance(items, str):
        raise TypeError("tag() takes a list of prompts, not one string.")
    _taggers(manager)
    window = Window(items, lambda: _request(manager))
    try:
        while due := await window.due():
            for row in _tagged(manager, {index: window.ready[index] for index in due}):
                del window.ready[row.index]
                yield row
    except (asyncio.CancelledError, KeyboardInterrupt) as interruption:
        window.close()
        finished = dict(sorted(window.ready.items())) if window.generates else {}
        # Ctrl-C that arrives as itself may have ended a tagger that hangs, so none is called again.
        gently = isinstance(interruption, asyncio.CancelledError)
        for row in _tagged(manager, finished) if gently else _untagged(finished):
            yield row
        raise
    finally:
        window.close()
    if window.failure:
        raise window.failure


def _tagged(manager: "PluginManager", responses: dict[int, Response]) -> list[Tagged]:
    taggers = _taggers(manager)
    rows = [Tagged(index, response) for index, response in responses.items()]
    for row in rows:
        row.problem = next(_lacks(row.response, taggers), None)
    if usable := [row for row in rows if not row.problem]:
        for outcome in _ask(manager.hook.tag_batch, usable):
            retry = len(usable) > 1 and outcome.source in taggers and _may_repeat(outcome)
            if not (retry and _fill_singly(manager, outcome.plugin, usable)):
                _fill(usable, outcome)
    return rows


def _untagged(responses: dict[int, Response]) -> list[Tagged]:
    failure = PluginError("Tagging was interrupted.")
    failure.plugin = "tagging"
    return [Tagged(index, response, failures=[failure]) for index, response in responses.items()]


def _taggers(manager: "PluginManager") -> dict[Plugin, Needs]:
    """Those that run. Raises if none does, as generating would then be in vain."""
    manager.hook.tag_batch.is_implemented()  # Starts those that wait for the hook's first call.
    running = {
        plugin: Needs(**plugin.description.needs["tagger"])
        for plugin in manager.plugins
        if plugin.started and not plugin.load_error
        if plugin.description and "tagger" in plugin.description.needs
    }
    if not running:
        manager.hook.tag_batch(responses=[])  # Raises for those that failed to load.
        raise ConfigError(
            "No tagger is loaded. Name one with --tagger or in `load` under [plugins], "
            "such as `response_length`, `mean_logprob` or `truncation`."
        )
    return running


def _request(manager: "PluginManager") -> tuple[Model, Request]:
    if (model := manager.model) is None:
        raise ConfigError(
            "Answering prompts needs a model. Add a [model] table to the config, "
            "or give saved responses (--saved)."
        )
    return model, union(_taggers(manager).values())


def _lacks(response: Response, taggers: dict[Plugin, Needs]) -> Iterator[str]:
    for plugin, needs in taggers.items():
        if not plugin.optional and (lack := needs.lack(response)):
            yield f"`{plugin.name}` needs {lack}, which is missing or unreadable here."


def _ask(hook: Any, rows: list[Tagged]) -> Iterator[Outcome[Any]]:
    for outcome in hook.outcomes(responses=[row.response for row in rows]):
        try:
            check_rows(outcome.value, len(rows))  # Again, as middleware may have changed them.
        except Breach as breach:
            outcome = outcome._replace(error=outcome.source.blame(breach, "tag_batch"))
        yield outcome


def _may_repeat(outcome: Outcome[Any]) -> bool:
    """It failed, but not by crashing or outlasting a worker, whose restarts are limited."""
    if outcome.error is None:
        return False
    return not (outcome.source.isolated and isinstance(outcome.error.__cause__, Breach))


def _fill_singly(manager: "PluginManager", tagger: str, rows: list[Tagged]) -> bool:
    """Let a failure cost only the responses that cause it. False if none does so alone."""
    hook = manager.hook.tag_batch.only(tagger)
    singles = [(row, outcome) for row in rows for outcome in _ask(hook, [row])]
    if not any(outcome.error for _, outcome in singles):
        return False
    for row, outcome in singles:
        if outcome.error or outcome.plugin == tagger:
            _fill([row], outcome)
    return True


def _fill(rows: list[Tagged], outcome: Outcome[Any]) -> None:
    if outcome.error is None:
        for row, tags in zip(rows, outcome.value or (), strict=True):
            own = row.tags.setdefault(outcome.plugin, {})
            own.update((name, float(value)) for name, value in tags.items())
    elif outcome.blocks:
        for row in rows:
            row.failures.append(outcome.error)
