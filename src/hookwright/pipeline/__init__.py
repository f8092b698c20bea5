"""The main job: text goes through detectors, policy, validators and critics."""

from hookwright.pipeline.files import run_files
from hookwright.pipeline.reports import BulkReport, Item, Status, TextReport
from hookwright.pipeline.text import run_text

__all__ = ["BulkReport", "Item", "Status", "TextReport", "run_files", "run_text"]
