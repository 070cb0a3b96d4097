"""Summaries of whole documents: which sentences stand for one, and the reply."""
