"""Detectors of personal data, one plugin each, and of secrets."""

BUILTINS = {
    "email": (f"{__name__}.email", "detectors", True),
    "phone": (f"{__name__}.phone", "detectors", True),
    "credit_card": (f"{__name__}.credit_card", "detectors", True),
    "iban": (f"{__name__}.iban", "detectors", True),
    "ssn": (f"{__name__}.ssn", "detectors", True),
    "ip_address": (f"{__name__}.ip_address", "detectors", True),
    "medical_record": (f"{__name__}.medical_record", "detectors", True),
    "insurance_id": (f"{__name__}.insurance_id", "detectors", True),
    "bank_account": (f"{__name__}.bank_account", "detectors", True),
    "secrets": (f"{__name__}.secrets", "detectors", True),
}
