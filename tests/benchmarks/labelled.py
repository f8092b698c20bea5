"""The labelled texts in the folder that the environment variable LABELLED_TEXTS names."""

import json
import os
import sys
from pathlib import Path


def labelled_sets():
    """The records of each JSON Lines file, by its name."""
    if not (folder := os.environ.get("LABELLED_TEXTS")):
        print("Labelled texts were not measured: set LABELLED_TEXTS to a folder.", file=sys.stderr)
        return {}
    paths = sorted(Path(folder).glob("*.jsonl")) or sys.exit(f"No .jsonl file in {folder}.")
    return {path.stem: _read(path) for path in paths}


def _read(path):
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]
