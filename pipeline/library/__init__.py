"""Documents and their passages: the record in SQLite, and the indexes that are built from it."""
