"""The page on which each question is asked of each document."""
