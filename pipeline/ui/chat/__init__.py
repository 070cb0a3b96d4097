"""The chat page. Turns run and are stored elsewhere, so any rerun or reload can draw them afresh."""
