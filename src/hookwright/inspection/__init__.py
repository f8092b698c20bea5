"""What plugins are and whether they work, for the `plugins` commands and the pytest plugin."""
