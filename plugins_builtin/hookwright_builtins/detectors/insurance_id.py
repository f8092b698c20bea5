"""Finds insurance member, policy and group numbers by their label."""

from hookwright import PatternDetector, hookimpl

from .labelled import ID, NUMBER, after_label, apart_from_label, is_identifier
from .shapes import Regex, Spans

_PATTERN = after_label(
    f"(?:insurance|insured|member|subscriber|beneficiary|health plan|health card) {ID}",
    f"(?:policy|group) {NUMBER}",
    "insurance(?: policy|:)",
    "medicare|medicaid|mbi|hicn",
    "(?:kranken)?versicher(?:ten|ungs(?:schein)?) (?:nummer|nr)",
    "num[ée]ro (?:de police|d['’]assur[ée])",
    "p[óo]liza|polizza|ap[óo]lice|polisnummer",
)
_SOCIAL_INSURANCE = Regex(r"(?i)(?:national|social).?insurance\D*$")  # The ssn detector's.


def _insurance_id(text: str, start: int, end: int) -> Spans:
    if not _SOCIAL_INSURANCE.compiled.search(text, max(0, start - 40), start):
        yield from apart_from_label(text, start, end)


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "insurance_id",
            "personal.health.insurance_id",
            _PATTERN,
            severity="high",
            description="An insurance member, policy or beneficiary number after its label",
            check=is_identifier,
            refine=_insurance_id,
        )
    ]
