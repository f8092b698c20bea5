"""The built-in policies. Where no rule matches, secrets block and the rest is redacted."""

from typing import Any

from hookwright import hookimpl


def _rule(name: str, action: str, **condition: list[str]) -> dict[str, Any]:
    return {"name": name, "action": action, "condition": condition}


class Templates:
    """Policies for cards, health data, finance and secrets. None is a certification."""

    @hookimpl
    def policy_templates(self) -> dict[str, Any]:
        cards = _rule("payment_data", "block", types=["credit_card", "iban"])
        health = _rule("health_ids", "block", types=["ssn", "medical_record", "insurance_id"])
        accounts = ["credit_card", "iban", "bank_account", "ssn"]
        return {
            "default": {"description": "Blocks secrets and redacts every other finding."},
            "pci_dss": {"description": "Also blocks cards and IBANs.", "policies": [cards]},
            "hipaa_strict": {
                "description": "Also blocks SSNs, medical record numbers and insurance ids.",
                "policies": [health],
            },
            "financial_compliance": {
                "description": "Redacts cards, accounts and SSNs, and needs their detectors.",
                "policies": [_rule("financial_ids", "redact", types=accounts)],
            },
            "secrets_only": {
                "description": "Blocks secrets and lets personal data through.",
                "policies": [
                    _rule("secrets", "block", data_tags=["secret"]),  # So it needs their detectors.
                    _rule("personal_data", "allow", data_tags=["personal"]),
                ],
            },
        }
