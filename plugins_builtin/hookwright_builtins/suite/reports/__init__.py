"""One module for each report format, and `summary` for what they all say."""
