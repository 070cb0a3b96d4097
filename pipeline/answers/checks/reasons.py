"""Why a sentence is withheld, in words."""

from pipeline.answers.checks.support import Support
from pipeline.notes import Note, note


def why(support: Support, *, in_full: bool = False) -> Note:
    """Only the trace names a false number, code or name: in the answer it would be read, and remembered."""
    reason = {
        "citation": note("it cites a passage that was not given"),
        "number": note("it has a number that the sources do not give"),
        "code": note("it has a code or address that the sources do not give"),
        "name": note("it has a name that the sources do not give"),
        "denial": note("it denies something that the sources do not deny"),
        "contradicted": note("the sources seem to say otherwise"),
        "unsupported": note("the sources do not support it"),
        "wrong reply": note("the sources answer the question differently"),
        "empty": note("it says nothing that can be checked"),
    }[support.fault or "unsupported"]
    return note("{why} ({detail})", why=reason, detail=support.detail) if in_full and support.detail else reason
