"""Counts, totals, averages and extremes, computed from all the rows of a table or declined.

`choosing` tries each table: `mentions` finds what the question names in it, `planning` gives each mention a role,
`sense` refuses what would mislead, and `computing` does the arithmetic.
A word without a role is never ignored.
"""

from pipeline.tables.answering import Outcome, answer_from_tables, concerns_tables
from pipeline.tables.single_rows import why_not_from_rows

__all__ = ["Outcome", "answer_from_tables", "concerns_tables", "why_not_from_rows"]
