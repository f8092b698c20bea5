"""Finds bank account and routing numbers by their label."""

from hookwright import PatternDetector, hookimpl

from .iban import end_of_iban
from .labelled import NUMBER, after_label, apart_from_label, is_identifier
from .shapes import Regex, Spans

_PATTERN = after_label(
    f"(?:bank )?account|acct|a/c|routing|(?:acc|transit) {NUMBER}",
    "(?-i:ABA)|bsb|sort code|bban|clabe",
    "(?:bank)?konto(?:nummer)?|(?:bank)?rekening(?:nummer)?|bankleitzahl|blz",
    "num[ée]ro de compte|compte bancaire",
    "n[úu]mero de cuenta|cuenta bancaria",
    "numero di conto|conto corrente|conta corrente",
)
_OTHER_ACCOUNT = Regex(r"(?i)(?:(?:aws|cloud|user|service|::).?account|account.?id)\W*$")


def _account(text: str, start: int, end: int) -> Spans:
    value = text[start:end]
    if (
        is_identifier(value, min_digits=6)
        and not value.islower()  # A hash, or a login name.
        and not end_of_iban(text, start)
        and not _OTHER_ACCOUNT.compiled.search(text, max(0, start - 30), start)
    ):
        yield from apart_from_label(text, start, end)


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "bank_account",
            "personal.financial.bank_account",
            _PATTERN,
            severity="high",
            description="A bank account or routing number after its label",
            refine=_account,
        )
    ]
