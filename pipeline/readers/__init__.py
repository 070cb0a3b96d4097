"""Turns a file into located blocks of text. `isolation.read_document` is the way in."""
