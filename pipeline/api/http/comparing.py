"""What changed between two documents, or between a document and a file that is not added."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import Field

from pipeline.api.changes import Compared, compared_of
from pipeline.api.following import in_lane
from pipeline.api.http.wire import Json, OwnSession, Strict
from pipeline.export.word import MEDIA_TYPE, word_document
from pipeline.library.names import clean_name
from pipeline.library.records import Incoming
from pipeline.session import Session

router = APIRouter(prefix="/api/compare", tags=["Comparing"])

Format = Literal["json", "docx"]


class NewCopy(Strict):
    old: str = Field(description="A document's name.")
    file: UploadFile = Field(description="Its new version, which is read and not stored.")
    password: str | None = None
    encoding: str | None = None
    format: Format = "json"


@router.get("", response_model=Compared)
async def compare_documents(old: str, new: str, session: OwnSession, format: Format = "json") -> Response:
    """`old` and `new` are documents' names. With `format=docx` the reply is a Word document."""
    return await in_lane(session, "questions", lambda: _compared(session, old, new, format))


@router.post("", response_model=Compared)
async def compare_with_file(
    copy: Annotated[NewCopy, Form(media_type="multipart/form-data")], session: OwnSession
) -> Response:
    """What would change if the file replaced the document."""

    def compare() -> Response:
        name, data = clean_name(copy.file.filename or copy.old), copy.file.file.read()
        file = Incoming("upload", name, data, password=copy.password, encoding=copy.encoding)
        return _compared(session, copy.old, file, copy.format)

    return await in_lane(session, "changes", compare)


def _compared(session: Session, old: str, new: str | Incoming, format: Format) -> Response:
    comparison = session.compare(old, new)
    if format == "docx":
        return Response(word_document([comparison]), media_type=MEDIA_TYPE)
    return Json(compared_of(comparison))
