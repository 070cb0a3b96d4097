"""Finds paragraphs, headings and tables among words that have only positions, as in a PDF or a scan."""
