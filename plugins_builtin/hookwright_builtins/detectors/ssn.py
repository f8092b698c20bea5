"""Finds US social security numbers by shape, and other countries' by their label."""

from hookwright import PatternDetector, hookimpl

from .labelled import NUMBER, after_label, apart_from_label, is_identifier
from .labels import label_before
from .shapes import DASHES, SPACES, START, Regex, Spans, is_fragment
from .tables import Column

_GAP = f"[{DASHES}{SPACES}.]"
_US_SHAPE = Regex(rf"\d{{3}}(?:{_GAP}\d\d{_GAP}|\d\d)\d{{4}}")
# Never issued: areas 000, 666 and 900 up, group 00 and serial 0000.
_ISSUED = Regex(r"(?!000|666|9)\d{3}([^\d.])(?!00)\d\d\1(?!0000)\d{4}")
# With spaces for dashes, more digits on either side make it part of another number.
_MORE_DIGITS = Regex(r"(?:(?<=\d )|(?<=\+))\d{3} |\d{3} .{7} \d")
_COLUMN = Column("ssn|social[ _-]?security", _US_SHAPE.pattern)
_OTHER_COUNTRIES = after_label(
    f"ssn|social security(?: {NUMBER})?|social insurance|national insurance|nino",
    f"(?:ni|sin|pps) {NUMBER}|(?-i:SIN)",
    "(?:sozial|renten)versicherungs (?:nummer|nr)|sv nummer|svnr|ahv(?: nummer)?|avs",
    "s[ée]curit[ée] sociale|assurance sociale|nir",
    "seguridad social|seguro social|seguran[çc]a social|nss",
    "codice fiscale|previdenza sociale",
    "bsn|burgerservicenummer|sofinummer|rijksregisternummer",
    "personnummer|f[øo]dselsnummer|henkil[öo]tunnus|cpr(?: nummer)?|pesel",
)


def _us_number(text: str, start: int, end: int) -> Spans:
    if (
        _ISSUED.compiled.fullmatch(text, start, end)
        and not is_fragment(text, start, end)
        and not _MORE_DIGITS.compiled.match(text, start)
    ):
        if label_before(text, start, reach=0)[0] not in ("reference", "account", "phone"):
            yield start, end
    elif label_before(text, start, reach=4)[0] == "ssn" and not text.startswith("000", start):
        yield start, end


def _is_foreign_number(value: str) -> bool:
    us_shape = _US_SHAPE.compiled.match(value)
    is_us = us_shape and not value[us_shape.end() : us_shape.end() + 1].strip()
    return len(value) >= 8 and not is_us and is_identifier(value, min_digits=6)


@hookimpl
def detectors() -> list[PatternDetector]:
    return [
        PatternDetector(
            "ssn",
            "personal.pii.ssn",
            rf"{START}(?P<value>{_US_SHAPE.pattern})\b",
            severity="high",
            description="A US social security number",
            refine=_us_number,
        ),
        PatternDetector(
            "ssn",
            "personal.pii.ssn",
            _OTHER_COUNTRIES,
            severity="high",
            description="Another country's social insurance number after its label",
            check=_is_foreign_number,
            refine=apart_from_label,
        ),
        PatternDetector(
            "ssn",
            "personal.pii.ssn",
            _COLUMN.pattern,
            severity="high",
            description="A US social security number in a table's column of that name",
            refine=_COLUMN.refine,
        ),
    ]
