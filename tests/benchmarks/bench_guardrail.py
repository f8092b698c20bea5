"""Scanning speed beside datafog's Rust engine, and how time grows with length."""

import os
import time
from pydoc_data.topics import topics

from labelled import labelled_sets
from measure import race, row

from hookwright import Guardrail

os.environ["DATAFOG_NO_TELEMETRY"] = "1"
PROSE = " ".join(" ".join(topics.values()).split())  # Python's language reference.
UNITS = {
    "prose": PROSE,
    "non-ASCII text with findings": "Привет, 世界 🙂 déjà vu. " * 40 + "kim@example.com ",
    "spaces": " ",
    "digits": "7",
    "`a.` pairs": "a.",
}


def side_by_side(guardrail, name, texts, target):
    import datafog

    best = race(
        {
            "ours": lambda: [guardrail.scan(text) for text in texts],
            "datafog": lambda: [datafog.scan(t, engine="regex", backend="rust") for t in texts],
        },
        rounds=15,
    )
    ours, other = (f"{seconds / len(texts) * 1e6:.1f} µs" for seconds in best.values())
    row(name, ours, f"datafog {other}", f"{best['datafog'] / best['ours']:.1f}× as fast", target)


def microseconds_per_kb(run, unit, size):
    text = (unit * (size // len(unit) + 1))[:size] + '",'
    best = float("inf")
    for _ in range(3 if size <= 10**6 else 1):
        started = time.process_time()
        run(text)
        best = min(best, time.process_time() - started)
    return f"{best / size * 1e9:,.0f}"


def growth(name, run, unit, sizes):
    costs = " / ".join(microseconds_per_kb(run, unit, size) for size in sizes.values())
    row(f"{name}, at {' / '.join(sizes)}", f"{costs} µs per kB", "", "", "linear")


def main():
    with Guardrail() as guardrail:
        messages = [PROSE[start : start + 1000] for start in range(0, 300_000, 1000)]
        side_by_side(guardrail, "Scan a 1 kB prose message", messages, "3× as fast")
        for name, records in labelled_sets().items():
            texts = [record["text"] for record in records]
            side_by_side(guardrail, f"Scan a text of {name}", texts, "2× as fast")

        def stream(text):
            return list(guardrail.stream(text[i : i + 4] for i in range(0, len(text), 4)))

        for name, unit in UNITS.items():
            sizes = {"1 kB": 10**3, "1 MB": 10**6, "100 MB": 10**8}
            growth(f"Scan {name}", guardrail.scan, unit, sizes)
        for name in ("prose", "digits"):
            sizes = {"10 kB": 10**4, "100 kB": 10**5}
            growth(f"Stream {name} in chunks of 4", stream, UNITS[name], sizes)


if __name__ == "__main__":
    main()
