"""Side-by-side timing, shared by the benchmarks."""

import time


def race(contenders, *, rounds=7):
    """Best seconds of each named callable. Turns alternate, so noise hits all alike."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, run in contenders.items():
            started = time.perf_counter()
            run()
            best[name] = min(best[name], time.perf_counter() - started)
    return best


def row(measure, ours, other, result, target):
    """Print one line of the table in docs/benchmarks.md."""
    print(f"| {measure} | {ours} | {other} | {result} | {target} |", flush=True)
