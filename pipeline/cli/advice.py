"""What to type next, for the errors that the app answers with a button."""

from pipeline.access.invitations import NameTaken
from pipeline.library.errors import NoSuchDocument, NotEmpty
from pipeline.storage.database import RecordUnusable

_ADVICE: dict[type[Exception], str] = {
    NoSuchDocument: "`glassrag list` shows the names.",
    NameTaken: "For the same person, add --again.",
    NotEmpty: "Restore into another GLASSRAG_HOME, or use --replace to erase it.",
    RecordUnusable: "Run `glassrag restore BACKUP`, or `glassrag rebuild` to add the copies again.",
}


def with_advice(error: Exception) -> str:
    return f"{error} {_ADVICE.get(type(error), '')}".strip()
