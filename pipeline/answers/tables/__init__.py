"""Counts, totals, averages and extremes, computed from all the rows of a table or declined.

`choosing` tries each table: `mentions` finds what the question names in it, `planning` gives each mention a role,
`sense` refuses what would mislead, and `computing` does the arithmetic.
A word without a role is never ignored.
"""
