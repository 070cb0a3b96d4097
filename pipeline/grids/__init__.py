"""Grids that are kept: documents down, questions across."""
