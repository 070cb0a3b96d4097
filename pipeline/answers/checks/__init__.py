"""The checks that hold one written sentence against the passages that it cites."""
