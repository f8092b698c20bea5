"""Finds bank account and routing numbers by their label."""

from hookwright import PatternDetector, hookimpl

from .iban import is_iban
from .labelled import NUMBER, after_label, is_identifier

_PATTERN = after_label(
    f"(?:account|acc|routing|transit) {NUMBER}",
    "(?:bank|checking|chequing|savings|current|deposit) account",
    "acct|a/c|aba|bsb|sort code|bban|clabe",
    "iban",  # One that fails its checksum is mistyped, and still gives the account away.
    "(?:bank)?konto|(?:bank)?kontonummer|(?:bank)?rekening(?:nummer)?|bankleitzahl|blz",
    "num[ée]ro de compte|compte bancaire",
    "n[úu]mero de cuenta|cuenta bancaria",
    "numero di conto|conto corrente|conta corrente",
)


def _is_account(value: str) -> bool:
    return is_identifier(value, min_digits=6) and not is_iban(value)


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "bank_account",
            "personal.financial.bank_account",
            _PATTERN,
            severity="high",
            description="A bank account or routing number after its label",
            check=_is_account,
        )
    ]
