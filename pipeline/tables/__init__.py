"""Questions about tables, answered from their cells by code: a cell, a list, a ranking, a count or a total.

`sheets` reads what a table's cells hold, and `ranker` finds the plans that a question may mean. `choosing` weighs the
best against the passages that the search found. `computing` carries a `plan` out, and `wording` says the result and how
the question was read.
"""
