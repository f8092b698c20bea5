"""Generate responses and tag them, asking the model for no more than the taggers declare."""

from hookwright.tagging.loading import load_plugin
from hookwright.tagging.running import Tagged, tag

__all__ = ["Tagged", "load_plugin", "tag"]
