"""What text belongs to where no heading says so: a clause, a question, a speaker or a form's owner."""
