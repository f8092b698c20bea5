"""Precision, recall and F1 on labelled personal data, beside Presidio if it is installed.

Records are `{"text", "spans": [{"start", "end", "type"}]}`. A hit is an overlap with a label of the
same type, and a label is covered when all of it lies inside findings. `--errors` prints each of our
misses and false alarms, and the figures for each type.
"""

import sys
from collections import Counter, defaultdict
from importlib.util import find_spec

from labelled import labelled_sets

from hookwright import Guardrail

PRESIDIO_RECOGNIZERS = {
    "email": "EmailRecognizer",
    "phone": "PhoneRecognizer",
    "credit_card": "CreditCardRecognizer",
    "iban": "IbanRecognizer",
    "ssn": "UsSsnRecognizer",
    "ip_address": "IpRecognizer",
}
TYPES = list(PRESIDIO_RECOGNIZERS)


def our_scanner():
    guardrail = Guardrail()
    return lambda text: [
        (f.detector, f.start, f.end) for f in guardrail.scan(text).findings if f.detector in TYPES
    ]


def presidio_scanner():
    """Its pattern recognizers, with no language model."""
    import tldextract
    from presidio_analyzer import predefined_recognizers

    # Or else its email recognizer would download the list of public suffixes.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    recognizers = {
        kind: getattr(predefined_recognizers, name)() for kind, name in PRESIDIO_RECOGNIZERS.items()
    }
    return lambda text: [
        (kind, hit.start, hit.end)
        for kind, recognizer in recognizers.items()
        for hit in recognizer.analyze(text, recognizer.supported_entities, None)
        if hit.score >= 0.4
    ]


def overlaps(span, others):
    kind, start, end = span
    return any(kind == other and start < last and first < end for other, first, last in others)


def score(records, scan, on_error=None):
    """Counts for each type, and for all together."""
    counts = defaultdict(Counter)
    for record in records:
        text = record["text"]
        labels = [(span["type"], span["start"], span["end"]) for span in record["spans"]]
        findings = scan(text)
        hidden = {at for _, start, end in findings for at in range(start, end)}
        outcomes = [("right" if overlaps(f, labels) else "false", f) for f in findings]
        for label in labels:
            outcomes.append(("found" if overlaps(label, findings) else "missed", label))
            if hidden.issuperset(range(*label[1:])):
                outcomes.append(("covered", label))
        for outcome, span in outcomes:
            counts[span[0]][outcome] += 1
            counts["all"][outcome] += 1
            if on_error and outcome in ("false", "missed"):
                on_error(outcome, text, *span)
    return counts


def print_error(outcome, text, kind, start, end):
    marked = f"{text[max(0, start - 60) : start]}«{text[start:end]}»{text[end : end + 20]}"
    print(f"{outcome} {kind}: {marked!r}")


def print_row(name, scanner, count):
    labels = count["found"] + count["missed"]
    precision = 100 * count["right"] / (count["right"] + count["false"] or 1)
    recall, covered = (100 * count[key] / (labels or 1) for key in ("found", "covered"))
    f1 = 2 * precision * recall / (precision + recall or 1)
    figures = " | ".join(f"{figure:.1f}" for figure in (precision, recall, f1, covered))
    print(f"| {name} | {labels} | {scanner} | {figures} |")


def main(show_errors):
    for name, records in labelled_sets().items():
        counts = score(records, our_scanner(), print_error if show_errors else None)
        print("| Set | Labels | Scanner | Precision | Recall | F1 | Covered |")
        for kind in TYPES if show_errors else ():
            print_row(f"{name}, {kind}", "hookwright", counts[kind])
        print_row(name, "hookwright", counts["all"])
        if find_spec("presidio_analyzer"):
            print_row(name, "Presidio", score(records, presidio_scanner())["all"])


if __name__ == "__main__":
    main("--errors" in sys.argv)
