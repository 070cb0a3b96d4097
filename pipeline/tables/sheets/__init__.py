"""What a table holds: the kind of each column, its amounts and dates, and which rows are totals."""
