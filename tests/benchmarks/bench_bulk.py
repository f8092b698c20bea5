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


def scaling(path):
    write_data_set(path, 100)
    best = race({workers: lambda n=workers: bulk(path, n) for workers in (1, 2)}, rounds=2)
    two, one = f"two workers: {best[2]:.1f} s", f"one: {best[1]:.1f} s"
    row("100 MB of JSON Lines", two, one, f"{best[1] / best[2]:.2f} times as fast", "1.6 times")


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
    on, off = f"{best['on']:.1f} s", f"without: {best['off']:.1f} s"
    row(
        "10 MB with the `length` validator",
        on,
        off,
        f"{best['on'] / best['off']:.1f} times as long",
        "none",
    )


def memory(path, sizes):
    peaks = []
    for megabytes in sizes:
        write_data_set(path, megabytes)
        peaks.append(bulk(path, 2))
    small, large = (f"{size:,} MB: {peak:.1f} MB" for size, peak in zip(sizes, peaks, strict=True))
    row("Peak memory, by input size", large, small, f"{peaks[1] / peaks[0]:.2f} times", "the same")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        data = Path(folder, "in.jsonl")
        scaling(data)
        validator(data)
        memory(data, (100, 1000))
