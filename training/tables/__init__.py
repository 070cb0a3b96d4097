"""Fits and measures the model that vouches for a table plan."""
