"""Bulk runs: two workers against one, a validator's cost, and peak memory."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import race, row

RUN = [sys.executable, "-m", "hookwright", "run", "--no-config"]
WORDS = "the order was sent on Monday and we would like to know when it will come please".split()  # noqa: SIM905


def write_data_set(path, megabytes):
    """Records of about 400 bytes. One in five holds an address or a card number."""
    chance = random.Random(0)
    extras = ["kim@example.com", "4242 4242 4242 4242", *["today"] * 8]
    texts = (" ".join([*chance.choices(WORDS, k=80), chance.choice(extras)]) for _ in range(5000))
    lines = [json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)]
    with path.open("w") as file:
        while file.tell() < megabytes * 10**6:
            file.writelines(lines)


def bulk(path, workers):
    """Run the command, and give the peak memory of its largest process in MB."""
    options = ["--field", "text", "--workers", str(workers), "-o", path.with_name("out.jsonl")]
    process = subprocess.Popen([*RUN, path, *options], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**3)


def scaling(path, megabytes, rounds):
    """Gives the peak memory of two workers."""
    write_data_set(path, megabytes)
    peaks = []
    best = race({1: lambda: bulk(path, 1), 2: lambda: peaks.append(bulk(path, 2))}, rounds=rounds)
    measure, result = f"Two workers, {megabytes:,} MB", f"{best[1] / best[2]:.2f}× as fast"
    row(measure, f"{best[2]:.1f} s", f"one worker {best[1]:.1f} s", result, "1.6× as fast")
    return max(peaks)


def validator(path):
    write_data_set(path, 10)
    config = path.with_name("length.toml")
    config.write_text("[plugins.settings.length]\nmax_length = 1000\n")

    def run(*options):
        command = [*RUN[:-1], path, "--field", "text", *options]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)

    best = race(
        {"on": lambda: run("--config", config), "off": lambda: run("--no-config")}, rounds=2
    )
    on, off = best["on"], best["off"]
    measure = "10 MB with the `length` validator"
    row(measure, f"{on:.1f} s", f"without {off:.1f} s", f"{on / off:.1f}× the time", "")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        data = Path(folder, "in.jsonl")
        small, large = scaling(data, 100, rounds=5), scaling(data, 1000, rounds=2)
        other, result = f"{small:.1f} MB at 100 MB", f"{large / small:.2f}×"
        row("Peak memory, 1,000 MB", f"{large:.1f} MB", other, result, "the same")
        validator(data)
