"""Questions about tables, answered from their cells by code: a cell, a list, a ranking, a count or a total.

`reading` finds what a question mentions of a table, `planning` gives each mention a role in a `Plan`, `computing`
carries the plan out, and `wording` says the result and how the question was read. `prompting` takes a plan from a
language model instead.
"""

from pipeline.tables.answering import answer_from_tables, concerns_tables
from pipeline.tables.doubts import NotInTable
from pipeline.tables.outcomes import Outcome
from pipeline.tables.prompting import answer_from_plans, describe_tables
from pipeline.tables.single_rows import why_not_from_rows

__all__ = [
    "NotInTable",
    "Outcome",
    "answer_from_plans",
    "answer_from_tables",
    "concerns_tables",
    "describe_tables",
    "why_not_from_rows",
]
