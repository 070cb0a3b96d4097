"""Spreadsheets, and the tables inside other documents."""
