"""What the runner, redaction and storage add to a case whose agent and evaluator cost nothing."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

from measure import row

from hookwright import PluginManager, run_suite

AGENT = "def echo(text):\n    return text\n"


def write_suite(folder, size):
    path = folder / f"cases{size}.jsonl"
    texts = (f"Question number {number}?" for number in range(size))
    path.write_text(
        "".join(json.dumps({"input_text": t, "expected_output": t}) + "\n" for t in texts)
    )
    return path


def library(manager, folder, size, **options):
    suite = write_suite(folder, size)
    database = Path(tempfile.mkdtemp(dir=folder), "runs.db")
    started = time.perf_counter()
    run = run_suite(suite, manager, agent=lambda text: text, storage=database, **options)
    seconds = time.perf_counter() - started
    assert run.passed and run.totals.total == size
    return 1000 * seconds / size


def command(folder, size):
    (folder / "agent.py").write_text(AGENT)
    words = ["test", write_suite(folder, size), "--agent", "python:agent.py:echo"]
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "hookwright", *words], cwd=folder, check=True, capture_output=True
    )
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as name, PluginManager() as manager:
        folder = Path(name)
        library(manager, folder, 100)  # Pays for the imports.
        # As many cases in small runs as in the large one, and around it, so noise hits both alike.
        before = [library(manager, folder, 10_000) for _ in range(5)]
        large = library(manager, folder, 100_000)
        small = mean(before + [library(manager, folder, 10_000) for _ in range(5)])
        row("Suite, 10,000 cases, SQLite, redacted", f"{small:.2f} ms a case", "", "", "1 ms")
        other, ratio = f"{small:.2f} ms at 10,000", f"{large / small:.2f}×"
        row("Suite, 100,000 cases", f"{large:.2f} ms a case", other, ratio, "no more")
        serial = library(manager, folder, 10_000, concurrency=1)
        row("Suite, 10,000 cases, one at a time", f"{serial:.2f} ms a case", "", "", "")
        row("`hookwright test`, 1 case", f"{command(folder, 1):.2f} s", "", "", "")
        row("`hookwright test`, 10,000 cases", f"{command(folder, 10_000):.1f} s", "", "", "")


if __name__ == "__main__":
    main()
