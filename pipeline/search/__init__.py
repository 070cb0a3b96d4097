"""Finds and ranks passages, from the library or from web pages."""
