"""Measurements of quality and speed. docs/figures.md gives the commands and the figures."""
