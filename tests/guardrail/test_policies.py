import re

import pytest

from hookwright import ConfigError, Guardrail

CARD, MAIL = "pay with 4242 4242 4242 4242", "to kim@example.com"


@pytest.mark.parametrize(
    ("template", "actions"),
    [
        ("default", "redact redact redact"),
        ("pci_dss", "block redact redact"),
        ("hipaa_strict", "redact block redact"),
        ("financial_compliance", "redact redact redact"),
        ("secrets_only", "allow allow allow"),
    ],
)
def test_built_in_templates(build, key, template, actions):
    guardrail = build(policy=template)
    texts = CARD, "SSN 219-09-9999", MAIL, key
    assert [guardrail.scan(text).action for text in texts] == [*actions.split(), "block"]


def test_rules_by_priority_boundary_tag_and_agent(build):
    rules = [
        {"action": "block", "boundary": "output", "condition": {"data_tags": ["personal.pii"]}},
        {"action": "allow", "priority": 1, "condition": {"agents": ["mailer"], "types": "email"}},
    ]
    guardrail = build(policy={"version": "v1", "policies": rules})
    assert guardrail.scan(MAIL).action == guardrail.guard(CARD).action == "redact"
    assert guardrail.guard(MAIL).blocked
    assert guardrail.guard(MAIL, agent="mailer").modified_text == MAIL


def test_a_rule_on_a_tool_holds_with_or_without_findings(build):
    rules = [
        {"action": "redact", "condition": {"types": ["email"]}},
        {"action": "block", "condition": {"tools": ["shell"]}, "reason": "No shell."},
    ]
    guardrail = build(policy=rules)
    assert {guardrail.scan(text, tool="shell").reason for text in ("ls", MAIL)} == {"No shell."}
    assert not guardrail.scan("ls").blocked


def test_a_plugin_replaces_a_template_and_its_detector_needs_no_tag(project):
    source = """
        class Word:
            name = "word"
            def detect(self, text):
                return [{"match": "plum"}] * text.count("plum")

        def safeai_detectors():
            return [Word()]

        def safeai_policy_templates():
            return {"pci_dss": {"pii_protection": {"action": "block", "types": ["word"]}}}
    """
    project.write("own.py", source)
    guardrail = Guardrail(project.manager('policy = "pci_dss"\nplugins.plugin_files = ["own.py"]'))
    assert guardrail.scan("a plum").blocked
    assert guardrail.scan(CARD).modified_text == "pay with <credit_card>"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"policy": "pci_ds"}, "Did you mean `pci_dss`"),
        ({"policy": {"pii_protection": {"types": ["emial"]}}}, "Did you mean `email`"),
        ({"policy": {"pii_protecton": {}}}, "Did you mean `pii_protection`"),
        ({"policy": [{"action": "block", "condition": {"data_tags": "personel"}}]}, "`personal`"),
        ({"policy": "pci_dss", "plugins": {"disable": ["iban"]}}, "no detector supplies"),
        ({"guardrail": {"redaction": "hash", "hash_key_env": "UNSET_KEY"}}, "UNSET_KEY"),
        ({"guardrail": {"audit_log": "no/such/folder/log"}}, "audit_log"),
    ],
)
def test_faults_are_refused_at_once(build, config, message):
    with pytest.raises(ConfigError, match=message):
        build(**config)


def test_allowed_values_and_masks(build):
    guardrail = build(guardrail={"allow": ["help@example.com"], "redaction": "mask"})
    assert guardrail.scan("help@example.com a@b.org").modified_text == "help@example.com *******"


def test_hashes_follow_the_value_and_the_key(build, monkeypatch):
    def hashes(key):
        monkeypatch.setenv("HOOKWRIGHT_HASH_KEY", key * 16)
        guardrail = build(guardrail={"redaction": "hash"})
        return guardrail.scan("a@b.org c@d.org a@b.org").modified_text.split()

    first, second, third = hashes("k")
    assert re.fullmatch(r"<email:[a-p]{16}>", first)
    assert second != first == third != hashes("q")[0]


@pytest.mark.parametrize("key", ["types", "data_tags", "tools", "agents"])
def test_an_emptied_condition_is_refused(build, key):
    with pytest.raises(ConfigError, match=key):
        build(guardrail={"rules": [{"action": "allow", "condition": {key: []}}]})


def test_secrets_only_needs_the_secrets_plugin(build):
    with pytest.raises(ConfigError, match="`secret`"):
        build(policy="secrets_only", plugins={"disable": ["secrets"]})
