"""The web fallback: search providers, page download, and what may leave the machine."""
