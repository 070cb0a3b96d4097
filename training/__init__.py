"""Trains the embedder and the judge. README.md has the steps."""
