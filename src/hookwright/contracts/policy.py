"""Policies, as templates and as the config gives them."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, ValidationError

from hookwright.contracts.detection import Action
from hookwright.host.config import ConfigPath, Table
from hookwright.host.errors import explain
from hookwright.host.schema import Data

Boundary = Literal["input", "action", "output"]
BOUNDARIES: tuple[Boundary, ...] = ("input", "action", "output")

_OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Names = Annotated[list[str], _OneOrMany]


class Condition(Data):
    """When a rule applies. Every list that is given must hold a match."""

    # A list that was emptied must not come to match everything, so only the default is empty.
    data_tags: Names = Field(default=[], min_length=1)
    types: Names = Field(default=[], min_length=1)
    tools: Names = Field(default=[], min_length=1)
    agents: Names = Field(default=[], min_length=1)


class Rule(Table):
    """What to do when a condition holds. Of the rules that apply, the lowest priority wins."""

    name: str = ""
    boundary: Annotated[list[Boundary], _OneOrMany] = Field(default=list(BOUNDARIES), min_length=1)
    priority: int = 100
    condition: Condition = Field(default_factory=Condition)
    action: Action
    reason: str = ""


class SecretDetection(Data):
    enabled: bool = True
    action: Action = "block"


class PiiProtection(Data):
    enabled: bool = True
    action: Action = "redact"
    types: Names = Field(default=[])


class Policy(Table):
    """A list of rules, and the two sections that are shorthand for more."""

    version: str | int | float | None = None
    description: str = ""
    policies: list[Rule] = Field(default=[])
    secret_detection: SecretDetection | None = None
    pii_protection: PiiProtection | None = None

    def rules(self) -> list[Rule]:
        """All rules, in the order they are tried."""
        rules = list(self.policies)
        if secrets := self.secret_detection:
            rules.append(_expand("secret_detection", secrets, Condition(data_tags=["secret"])))
        if pii := self.pii_protection:
            scope = Condition(types=pii.types) if pii.types else Condition(data_tags=["personal"])
            rules.append(_expand("pii_protection", pii, scope))
        return sorted(rules, key=lambda rule: rule.priority)


def _expand(name: str, section: SecretDetection | PiiProtection, condition: Condition) -> Rule:
    action = section.action if section.enabled else "allow"
    return Rule(name=name, condition=condition, action=action)


def as_policy(template: object) -> Policy:
    """The policy that a template describes. A bare list is its `policies`."""
    try:
        return Policy.model_validate(
            {"policies": template} if isinstance(template, list) else template
        )
    except ValidationError as error:
        raise ValueError("; ".join(explain(error, Policy))) from None


class GuardrailConfig(Table):
    """The `[guardrail]` table."""

    rules: list[Rule] = Field(default=[])
    allow: Names = Field(default=[], repr=False)
    redaction: Literal["placeholder", "mask", "hash"] = "placeholder"
    hash_key_env: str = "HOOKWRIGHT_HASH_KEY"
    audit_log: ConfigPath | None = None


def _choose(value: Any) -> str | Policy:
    # A plain union would report every fault twice, once for each of its members.
    return value if isinstance(value, str) else as_policy(value)


TemplateLike = Annotated[object, as_policy]
PolicyChoice = Annotated[str | Policy, PlainValidator(_choose)]
