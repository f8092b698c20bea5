"""Running test suites against agents."""

from hookwright.suite.runner import run_suite

__all__ = ["run_suite"]
