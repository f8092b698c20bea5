"""Finds medical record and patient numbers by their label."""

from hookwright import PatternDetector, hookimpl

from .labelled import ID, NUMBER, after_label, apart_from_label, is_identifier

_PATTERN = after_label(
    "mrn",
    "mr #",
    r"med(?:ical|\.)? rec(?:ord)?s?",
    "health record",
    f"(?:patient|chart|nhs|ehr|emr) {ID}",
    f"hospital {NUMBER}",
    "pati[eë]nt(?:en)? nummer",
    "patienten id",
    "dossier (?:m[ée]dical|patient)",
    "historia cl[ií]nica",
    "cartella clinica",
    "prontu[áa]rio",
)


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "medical_record",
            "personal.health.medical_record",
            _PATTERN,
            severity="high",
            description="A medical record or patient number after its label",
            check=is_identifier,
            refine=apart_from_label,
        )
    ]
