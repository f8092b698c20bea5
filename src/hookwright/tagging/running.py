"""From prompts or saved responses to tags, one batch at a time."""

from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from hookwright.contracts.models import Model, ModelError, Response, generate
from hookwright.contracts.tagging import Needs, check_rows, union
from hookwright.host.errors import ConfigError, PluginError
from hookwright.host.plugin import Plugin
from hookwright.host.problems import Breach

if TYPE_CHECKING:
    from hookwright.manager import PluginManager

_SAVED_BATCH = 256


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

    If the model fails, all that it did finish is tagged and yielded before ModelError is raised.
    """
    if isinstance(items, str):
        raise TypeError("tag() takes a list of prompts, not one string.")
    _taggers(manager)
    numbered = enumerate(items)
    for first in numbered:
        size = (
            _SAVED_BATCH if isinstance(first[1], Response) else _model(manager).config.concurrency
        )
        batch = dict([first, *islice(numbered, size - 1)])
        responses = {index: item for index, item in batch.items() if isinstance(item, Response)}
        prompts = {index: item for index, item in batch.items() if not isinstance(item, Response)}
        taggers = _taggers(manager)
        failure = None
        if prompts:
            model, request = _model(manager), union(taggers.values())
            try:
                answers = dict(enumerate(await generate(model, [*prompts.values()], request)))
            except ModelError as error:
                answers, failure = error.finished, error
            responses |= {index: answers[n] for n, index in enumerate(prompts) if n in answers}
        rows = [Tagged(index, responses[index]) for index in sorted(responses)]
        for row in rows:
            row.problem = next(_lacks(row.response, taggers), None)
        _fill(manager, [row for row in rows if not row.problem])
        for row in rows:
            yield row
        if failure:
            raise failure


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


def _model(manager: "PluginManager") -> Model:
    if (model := manager.model) is None:
        raise ConfigError(
            "Answering prompts needs a model. Add a [model] table to the config, "
            "or give saved responses (--saved)."
        )
    return model


def _lacks(response: Response, taggers: dict[Plugin, Needs]) -> Iterator[str]:
    for plugin, needs in taggers.items():
        if not plugin.optional and (lack := needs.lack(response)):
            yield f"`{plugin.name}` needs {lack}, which this response does not have."


def _fill(manager: "PluginManager", rows: list[Tagged]) -> None:
    responses = [row.response for row in rows]
    for outcome in manager.hook.tag_batch.outcomes(responses=responses) if rows else ():
        error = outcome.error
        try:
            check_rows(outcome.value, len(rows))  # Again, as middleware may have changed them.
        except Breach as breach:
            error = outcome.source.blame(breach, "tag_batch")
        if error is None:
            for row, tags in zip(rows, outcome.value or (), strict=True):
                own = row.tags.setdefault(outcome.plugin, {})
                own.update((name, float(value)) for name, value in tags.items())
        elif not outcome.source.optional:
            for row in rows:
                row.failures.append(error)
