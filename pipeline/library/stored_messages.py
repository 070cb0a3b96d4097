"""Warnings and failures in the record: notes as JSON, or the English text of an earlier version as a JSON string."""

import json

from pipeline.notes import Worded


def dump(message: Worded) -> str:
    """One line, and empty for no message."""
    return json.dumps(message.message) if message else ""


def load(stored: str) -> Worded:
    return Worded(json.loads(stored) if stored else "")
