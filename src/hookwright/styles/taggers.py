"""Taggers: plugins that declare which parts of a response they need, and get no others."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from pydantic import ValidationError

from hookwright.contracts.models import Model, ModelError, Response
from hookwright.contracts.tagging import (
    CONTEXT_FIELDS,
    RESPONSE_FIELDS,
    Declared,
    Needs,
    check_rows,
)
from hookwright.host.description import Description, Implementation
from hookwright.host.errors import PluginError, SettingsError, closest, explain
from hookwright.host.lifecycle import Lifecycle
from hookwright.host.problems import Breach, Problem, defined_at, report
from hookwright.styles import native
from hookwright.styles.context import Context


def _is_names(value: object) -> bool:
    return isinstance(value, list | tuple | set) and all(isinstance(each, str) for each in value)


def _is_limit(value: object) -> bool:
    return value is None or (type(value) is int and value > 0)


# In the order of the fields of Needs.
_DECLARATIONS: dict[str, tuple[Callable[[object], bool], str]] = {
    RESPONSE_FIELDS: (_is_names, "a list of names"),
    CONTEXT_FIELDS: (_is_names, "a list of names"),
    "include_text": (lambda value: isinstance(value, bool), "True or False"),
    "text_token_limit": (_is_limit, "a number of tokens above 0, or None for all"),
}


class TaggerBase(ABC):
    """Write `tag_batch`, and override the declarations whose defaults do not fit."""

    settings: Any = None
    model: Model | None = None
    context_metadata: dict[str, Any] = Declared(CONTEXT_FIELDS, {})

    def __init__(
        self,
        settings: Any = None,
        model: Model | None = None,
        context_metadata: Mapping[str, Any] | None = None,
    ) -> None:
        """A declared settings schema is filled from the like-named members of `settings`."""
        if (schema := native.settings_model(self)) and not isinstance(settings, schema):
            owner = SimpleNamespace(**settings) if isinstance(settings, Mapping) else settings
            given = {key: getattr(owner, key) for key in schema.model_fields if hasattr(owner, key)}
            try:
                settings = schema.model_validate(given, by_name=True)
            except ValidationError as error:
                problems = [Problem(line, kind=SettingsError) for line in explain(error, schema)]
                raise report(type(self).__name__, problems) from None
        self.settings, self.model = settings, model
        self.context_metadata = _own_context(self, context_metadata or {})

    @classmethod
    def required_response_metadata_fields(cls) -> list[str]:
        return []

    @classmethod
    def required_context_metadata_fields(cls) -> list[str]:
        return []

    @classmethod
    def include_text(cls) -> bool:
        return True

    @classmethod
    def text_token_limit(cls) -> int | None:
        """How many tokens it reads, in text and logprobs. A setting of this name replaces it."""
        return None

    @classmethod
    def validate_contract(cls) -> None:
        """Raise a PluginError with every breach. An override adds to the loader's own checks."""
        if problems := breaches(cls):
            raise report(cls.__name__, problems)

    def init(self, ctx: Context) -> None: ...  # noqa: B027
    def start(self, ctx: Context) -> None: ...  # noqa: B027

    @abstractmethod
    def tag_batch(self, responses: list[Response]) -> list[dict[str, float]]:
        """One row of tags for each response, in order."""


def breaches(cls: type[TaggerBase]) -> list[Problem]:
    problems = list(_bad_declarations(cls))
    if cls.__init__ is not TaggerBase.__init__:
        fix = "Move that code to `init(self, ctx)`."
        problems.append(
            Problem("a tagger must not define `__init__`.", fix, defined_at(cls.__init__))
        )
    for name in sorted(cls.__abstractmethods__):
        problems.append(Problem(f"does not implement `{name}`.", f"Define `{name}`."))
    return problems


def describe(target: Any, name: str) -> Description:
    # The lifecycle supplies what the constructor would, once the settings are known.
    tagger: Any = object.__new__(target) if isinstance(target, type) else target
    cls = type(tagger)
    description = native.describe(tagger, name)
    description.implementations.append(Implementation.of("tag_batch", tagger.tag_batch))
    has_steps = cls.init is not TaggerBase.init or cls.start is not TaggerBase.start
    metadata = description.metadata
    description.takes_settings = bool(
        has_steps or native.settings_model(cls) or metadata.config_schema or metadata.default_config
    )
    if problems := breaches(cls):
        description.problems += problems
    else:
        cls.validate_contract()
    return description


def enforce(description: Description) -> None:
    """Hold every `tag_batch`, in any style, to what its plugin declares."""
    found = [
        index
        for index, each in enumerate(description.implementations)
        if each.hook == "tag_batch" and not each.is_wrapper
    ]
    if found and not isinstance(description.instance, TaggerBase):
        description.problems += _bad_declarations(description.instance)
    if not found or description.problems:
        return
    enforcer = _Enforcer(description)
    for index in found:
        description.implementations[index] = enforcer.around(description.implementations[index])
    description.lifecycle.steps["initialize"].insert(0, enforcer.initialize)


class _Enforcer:
    def __init__(self, description: Description) -> None:
        self.description = description
        self.tagger = description.instance
        fields, context, text, limit = (_declared(self.tagger, name) for name in _DECLARATIONS)
        self._publish(Needs(sorted(set(fields)), sorted(set(context)), text, limit))
        self._model: Model | None = None

    def initialize(self, lifecycle: Lifecycle) -> None:
        limit = getattr(lifecycle.settings, "text_token_limit", self.needs.limit)
        if not _is_limit(limit):
            raise Breach("found a `text_token_limit` setting below 1.", "Raise it.")
        self._publish(self.needs._replace(limit=limit))
        if isinstance(self.tagger, TaggerBase) and self.tagger.settings is None:
            self.tagger.settings = lifecycle.config
        self._meet_model()

    def around(self, inner: Implementation) -> Implementation:
        asked = {*inner.positional, *inner.keywords}
        if inner.kind != "plain" or asked - {"responses"}:
            return inner  # The host's checks refuse it, with the reason.

        def tag_batch(responses: list[Response]) -> object:
            if self._meet_model() is None and self.needs.context:
                cause = f"needs the context field `{self.needs.context[0]}`, but there is no model."
                raise Breach(cause, "Add a [model] table to the config.")
            views = [self.needs.view(response) for response in responses]
            if inner.positional:
                rows = inner.function(views)
            elif asked or inner.takes_any or "responses" in inner.optional:
                rows = inner.function(responses=views)
            else:
                rows = inner.function()
            check_rows(rows, len(responses))
            return rows

        return replace(
            inner,
            function=tag_batch,
            positional=("responses",),
            keywords=(),
            takes_any=False,
            optional=tuple(name for name in inner.optional if name != "responses"),
        )

    def _publish(self, needs: Needs) -> None:
        self.needs = needs
        self.description.needs["tagger"] = needs._asdict()

    def _meet_model(self) -> Model | None:
        """Add these needs to the model's. It may have been assigned after the tagger started."""
        try:
            model = Context.of(self.description.lifecycle).model
        except PluginError:
            if self.needs.context:
                raise
            return None  # No fault of the tagger's. Whoever generates gets this error.
        if model is None or model is self._model:
            return model
        try:
            context = ask(model, self.needs)
        except ModelError as error:
            fix = "Choose another model, or do without this tagger."
            raise Breach(f"found that {error}", fix) from None
        if isinstance(self.tagger, TaggerBase):
            self.tagger.model = model
        if self.needs.context:
            self.tagger.context_metadata = _own_context(self.tagger, context)
        self._model = model
        return model


def ask(model: Model, needs: Needs) -> dict[str, Any]:
    """Widen the model's standing request by these needs, and return its context."""
    model.set_requested_context_fields([*model.get_context_metadata(), *needs.context])
    model.set_requested_response_fields([*model.request.fields, *needs.fields])
    return model.get_context_metadata()


def _own_context(tagger: object, context: Mapping[str, Any]) -> Declared:
    own = {name: context[name] for name in _declared(tagger, CONTEXT_FIELDS) if name in context}
    return Declared(CONTEXT_FIELDS, own)


def _declared(owner: object, name: str) -> Any:
    return getattr(owner, name, getattr(TaggerBase, name))()


def _bad_declarations(owner: object) -> Iterator[Problem]:
    for name, (is_valid, expected) in _DECLARATIONS.items():
        method = getattr(owner, name, getattr(TaggerBase, name))
        place = defined_at(method)
        if not callable(method) or inspect.signature(method).parameters:
            yield Problem(f"`{name}` cannot be called.", "Write it as a `@classmethod`.", place)
        elif not is_valid(value := method()):
            yield Problem(f"`{name}` returned {value!r}.", f"Return {expected}.", place)
    for name in sorted(set(dir(owner)) - _DECLARATIONS.keys()):
        # A misspelt declaration would leave its default in force, unnoticed.
        if name.startswith(("req", "inc", "text")) and (near := closest(name, _DECLARATIONS, 0.85)):
            yield Problem(f"unknown declaration `{name}`.", f"Did you mean `{near}`?")
