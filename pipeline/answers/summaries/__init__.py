"""Summaries of whole documents: which one is meant, which sentences stand for it, and the reply."""
