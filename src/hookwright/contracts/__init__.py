"""What plugins and jobs hand to each other through the hooks."""
