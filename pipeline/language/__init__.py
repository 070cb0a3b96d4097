"""Sentences, search terms and chunks, for English, Korean and other scripts."""
