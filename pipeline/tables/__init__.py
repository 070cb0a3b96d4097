"""Questions about tables, answered from their cells by code: a cell, a list, a ranking, a count or a total.

`linking` finds what a question may name of a table, `parts` and `candidates` list the plans that could be meant, and
`ranking` has a trained `network` choose among them. `choosing` weighs the best against the passages that the search
found. `computing` carries a plan out, and `wording` says the result and how the question was read.
"""
