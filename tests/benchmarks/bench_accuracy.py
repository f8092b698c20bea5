"""Precision, recall and F1 of the built-in detectors on labelled personal data.

    python tests/benchmarks/bench_accuracy.py [FOLDER] [--errors]

FOLDER holds JSON Lines files of `{"text", "spans": [{"start", "end", "type"}]}`. A hit is an
overlap with a label of the same type, and a label is covered when all of it lies inside findings.
"""

import argparse
import json
from collections import Counter, defaultdict
from importlib import import_module
from pathlib import Path

DEFAULT_FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data" / "pii"
TYPES = ("email", "phone", "credit_card", "iban", "ssn", "ip_address")


def builtin_scanner():
    modules = [import_module(f"hookwright_builtins.detectors.{name}") for name in TYPES]
    detectors = [detector for module in modules for detector in module.detectors()]
    return lambda text: [(f.detector, f.start, f.end) for d in detectors for f in d.detect(text)]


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


def print_table(name, counts):
    for kind in (*TYPES, "all"):
        count = counts[kind]
        labels = count["found"] + count["missed"]
        precision = 100 * count["right"] / (count["right"] + count["false"] or 1)
        recall, covered = (100 * count[key] / (labels or 1) for key in ("found", "covered"))
        f1 = 2 * precision * recall / (precision + recall or 1)
        figures = " | ".join(f"{figure:.1f}" for figure in (precision, recall, f1, covered))
        print(f"| {name} | {kind} | {labels} | {figures} |")


def read(path):
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--errors", action="store_true", help="print each miss and false alarm")
    arguments = parser.parse_args()
    paths = sorted((arguments.folder or DEFAULT_FOLDER).glob("*.jsonl"))
    if not paths and arguments.folder:
        parser.error(f"no .jsonl file in {arguments.folder}")
    if not paths:
        print("Accuracy was not measured: name a folder of labelled JSON Lines.")
        return
    scan = builtin_scanner()
    print("| Set | Type | Labels | Precision | Recall | F1 | Covered |")
    for path in paths:
        print_table(path.stem, score(read(path), scan, print_error if arguments.errors else None))


if __name__ == "__main__":
    main()
