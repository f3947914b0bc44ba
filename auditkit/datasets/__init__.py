"""From a dataset's name or path to a reproducible sample of its items."""
