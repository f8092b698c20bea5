"""Tries plugins in a subprocess, so that a hang or a crash is one more problem to report."""

from hookwright.inspection.checking.job import Checked, Job, Report
from hookwright.inspection.checking.supervisor import check

__all__ = ["Checked", "Job", "Report", "check"]
