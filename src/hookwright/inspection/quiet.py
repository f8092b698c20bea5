"""Keeps the host from warning of failures that a report is about to give in full."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hookwright.host.host import Host


@contextmanager
def failures_unannounced(host: Host) -> Iterator[None]:
    """The notice of a slow import comes from another thread, and still gets through."""
    ours = threading.get_ident()

    def is_news(record: logging.LogRecord) -> bool:
        if record.thread != ours:
            return True
        names = tuple(f"{plugin.name}{end}" for plugin in host.plugins for end in (" (", ": "))
        return not record.getMessage().startswith(names)

    logger = logging.getLogger("hookwright")
    logger.addFilter(is_news)
    try:
        yield
    finally:
        logger.removeFilter(is_news)
