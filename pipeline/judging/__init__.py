"""Decides whether passages answer a question, how surely, and with which sentences."""
