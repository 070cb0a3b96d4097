"""The evidence behind the success flag: what a question asks for, and how far a passage gives it."""
