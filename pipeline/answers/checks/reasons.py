"""Why a sentence is withheld, in words."""

from pipeline.answers.checks.support import Finding
from pipeline.notes import Note, note


def why(finding: Finding, *, in_full: bool = False) -> Note:
    """Only the trace names a false number or code: in the answer it would be read, and remembered."""
    reason = {
        "citation": note("it cites a passage that was not given"),
        "number": note("it has a number that the sources do not give"),
        "code": note("it has a code or address that the sources do not give"),
        "contradicted": note("the sources seem to say otherwise"),
        "unsupported": note("the sources do not support it"),
        "wrong reply": note("the sources answer the question differently"),
        "empty": note("it says nothing that can be checked"),
    }[finding.fault or "unsupported"]
    return note("{why} ({detail})", why=reason, detail=finding.detail) if in_full and finding.detail else reason
