"""From a question to the plans that it may mean, each with its chance.

`linking` finds what the question may name of a table, and `parts` and `candidates` list the plans that this allows.
`ranking` has a trained `network` weigh their `features`, and code check their `omissions`.
"""
