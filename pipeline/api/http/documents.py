"""Adding, listing, reading and removing documents. A file comes in the request: no route takes a path on the server."""

from functools import partial
from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Form, HTTPException, Request, Response, UploadFile
from pydantic import Field
from typing_extensions import TypedDict

from pipeline.api.failures import failure
from pipeline.api.following import in_lane
from pipeline.api.http.wire import Json, OwnSession, Strict, while_connected
from pipeline.api.inputs import checked_scope
from pipeline.api.outputs import FileResult, document_of, result_of
from pipeline.errors import GlassragError
from pipeline.library import labels
from pipeline.library.records import Clash, Labels
from pipeline.permissions import NotAllowed
from pipeline.readers.text.decoding import known_encoding
from pipeline.records import Trust
from pipeline.session import Session

router = APIRouter(prefix="/api", tags=["Documents"])

_CLASHES: dict[str, Clash] = {"fail": "ask", "replace": "replace", "keep_both": "keep both"}
_WAIT_SECONDS = 1  # at a time, so that a client that has left is soon noticed


class _Adding(Strict):
    trust: Trust | None = None
    date: str | None = Field(None, description="YYYY-MM-DD")
    valid_until: str | None = Field(None, description="YYYY-MM-DD, the last day on which it is answered from.")
    collection: str | None = None
    password: str | None = Field(None, description="Opens protected files, and is not stored.")
    encoding: str | None = Field(None, description="Of text that is not Unicode, such as cp949, or auto. It is kept.")
    wait: bool = Field(True, description="Until all is indexed. Before that, a passage is found by keyword only.")

    def checked_labels(self) -> Labels:
        try:
            known_encoding(self.encoding or "")
            return labels.checked(cast(Labels, self.model_dump(include=set(Labels.__annotations__), exclude_none=True)))
        except GlassragError as error:
            raise HTTPException(400, str(error)) from error


class Upload(_Adding):
    file: list[UploadFile] = Field(description="Repeatable. A file's name becomes its document's.")
    if_exists: Literal["fail", "replace", "keep_both"] = Field("fail", description="If another document has the name.")


class Address(_Adding):
    url: str = Field(description="Of a page, a PDF or another file. One that was added before is fetched again.")


class Added(TypedDict):
    results: list[FileResult]


class Listed(TypedDict):
    """Each is as a line of `glassrag list --json`, with `name`."""

    documents: list[dict[str, Any]]


class Text(TypedDict):
    name: str
    text: str


class Removed(TypedDict):
    name: str
    answers_that_quoted_it: int


@router.post("/documents", response_model=Added)
async def add_documents(
    upload: Annotated[Upload, Form(media_type="multipart/form-data")], request: Request, session: OwnSession
) -> Response:
    """A bad file fails alone. The status is then 422, and `results` stands beside `error`."""
    given = upload.checked_labels()

    def add(file: UploadFile) -> FileResult:
        name, clash = file.filename or "", _CLASHES[upload.if_exists]
        return result_of(
            session.library.add_upload(name, file.file.read(), given, upload.password, clash, upload.encoding)
        )

    if not all(file.filename for file in upload.file):
        raise HTTPException(400, "Each file needs a name.")
    results = [await in_lane(session, "changes", partial(add, file)) for file in upload.file]
    return await _added(results, upload.wait, request, session)


@router.post("/documents/from-url", response_model=Added)
async def add_address(address: Address, request: Request, session: OwnSession) -> Response:
    """A fetch that fails keeps any earlier text, and gives 422. With GLASSRAG_WEB=off it is 403."""
    add = partial(session.add_address, address.url, address.checked_labels(), address.password, address.encoding)
    try:
        result = await in_lane(session, "changes", add)
    except NotAllowed as error:
        raise HTTPException(403, str(error)) from error
    return await _added([result_of(result)], address.wait, request, session)


@router.get("/documents", response_model=Listed)
def list_documents(session: OwnSession) -> Response:
    return Json(Listed(documents=list(map(document_of, session.library.documents()))))


@router.get("/documents/text", response_model=Text)
def read_document(name: str, session: OwnSession) -> Response:
    """The text that was extracted from it."""
    return Json(Text(name=name, text=session.library.text(name)))


@router.get("/figure", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def show_figure(query: str, session: OwnSession, document: str | None = None) -> Response:
    """`query` is its number, as in "table 2", or its subject. Of several that fit, it gives the first."""

    def picture() -> bytes:
        return session.figures(query, checked_scope(session, [], [document] if document else []))[0][1]

    return Response(await in_lane(session, "questions", picture), media_type="image/png")


@router.delete("/documents", response_model=Removed)
async def remove_document(name: str, session: OwnSession, keep_quotations: bool = False) -> Response:
    """Erases it and, unless `keep_quotations`, its text in stored chats and traces."""
    remove = partial(session.remove, [name], keep_quotations=keep_quotations)
    return Json(Removed(name=name, answers_that_quoted_it=await in_lane(session, "changes", remove)))


async def _added(results: list[FileResult], wait: bool, request: Request, session: Session) -> Response:
    failed = [f"{each['name']}: {each['message']}" for each in results if each["status"] == "failed"]
    if wait and len(failed) < len(results):
        await while_connected(request.receive, lambda: _until_indexed(session))
    return Json({"results": results, **failure(422, " ".join(failed))}, 422) if failed else Json({"results": results})


async def _until_indexed(session: Session) -> None:
    try:
        while not await in_lane(session, "indexing", lambda: session.library.wait_until_indexed(_WAIT_SECONDS)):
            pass
    except GlassragError as error:
        raise HTTPException(503, f"The text is stored, but indexing is not finished. {error}") from error
