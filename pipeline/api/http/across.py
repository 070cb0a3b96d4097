"""Grids, and finding every mention."""

from typing import Annotated

from anyio import sleep
from fastapi import APIRouter, Path, Request, Response
from pydantic import Field
from typing_extensions import TypedDict

from pipeline.across.finding import Mode
from pipeline.api import across
from pipeline.api.following import in_lane
from pipeline.api.http.wire import Json, OwnSession, Scoped, Strict, while_connected
from pipeline.grids.store import MOST_CELLS, MOST_QUESTIONS
from pipeline.grids.workbook import MEDIA_TYPE, as_workbook
from pipeline.session import Session

router = APIRouter(prefix="/api", tags=["Across documents"])
GridId = Annotated[int, Path(ge=1, lt=2**63)]


class Filling(Strict):
    afresh: bool = Field(False, description="Ask every cell again. Corrections stay.")
    wait: bool = Field(True, description="Until it is full or stopped. It goes on filling if the client leaves.")


class NewGrid(Scoped, Filling):
    questions: list[str] = Field(description=f"Up to {MOST_QUESTIONS}, for up to {MOST_CELLS:,} cells.")


class Correction(Strict):
    document: str
    question: str
    answer: str | None = Field(description='"" says that there is none, and null goes back to what was found.')


class Finding(Scoped):
    query: str
    mode: Mode = "words"
    hits: int = Field(across.HITS_SHOWN, ge=0, description="How many passages to give of each document.")


class Grids(TypedDict):
    grids: list[across.Listed]


class Findings(TypedDict):
    documents: list[across.Mentions]


@router.post("/grids", response_model=across.Filled)
async def ask_grid(wanted: NewGrid, request: Request, session: OwnSession) -> Response:
    """Asks each question of each document, never the web. The same questions and documents continue the same grid."""

    def opened() -> int:
        return session.grids.open(wanted.questions, wanted.scope_in(session))

    return await fill_grid(await in_lane(session, "questions", opened), request, session, wanted)


@router.post("/grids/{grid_id}/fill", response_model=across.Filled)
async def fill_grid(grid_id: GridId, request: Request, session: OwnSession, how: Filling | None = None) -> Response:
    """Asks the cells that are due: those left by a stop, and those of new or changed documents."""
    how = how or Filling(afresh=False, wait=True)
    await in_lane(session, "questions", lambda: session.grids.fill(grid_id, afresh=how.afresh))
    if how.wait:
        await while_connected(request.receive, lambda: _until_over(session, grid_id))
    return await in_lane(session, "questions", lambda: get_grid(grid_id, session))


@router.post("/grids/{grid_id}/stop", response_model=across.Filled)
def stop_grid(grid_id: GridId, session: OwnSession) -> Response:
    session.grids.stop(grid_id)
    return get_grid(grid_id, session)


@router.get("/grids", response_model=Grids)
def list_grids(session: OwnSession) -> Response:
    return Json(Grids(grids=list(map(across.listed_of, session.grids.all()))))


@router.get("/grids/{grid_id}", response_model=across.Filled)
def get_grid(grid_id: GridId, session: OwnSession) -> Response:
    return Json(across.grid_of(session.grids.get(grid_id)))


@router.get("/grids/{grid_id}/xlsx", response_class=Response, responses={200: {"content": {MEDIA_TYPE: {}}}})
def download_grid(grid_id: GridId, session: OwnSession) -> Response:
    return Response(as_workbook(session.grids.get(grid_id)), media_type=MEDIA_TYPE)


@router.put("/grids/{grid_id}/cell", response_model=across.Filled)
def correct_cell(grid_id: GridId, correction: Correction, session: OwnSession) -> Response:
    session.grids.correct(grid_id, correction.question, correction.document, correction.answer)
    return get_grid(grid_id, session)


@router.delete("/grids/{grid_id}", status_code=204)
def delete_grid(grid_id: GridId, session: OwnSession) -> None:
    session.grids.delete(grid_id)


@router.post("/find", response_model=Findings)
async def find(wanted: Finding, session: OwnSession) -> Response:
    """Every document that has the words or the phrase, with a count; or those nearest in meaning."""

    def found() -> Findings:
        scope = wanted.scope_in(session)
        return Findings(
            documents=across.mentions_of(session.find(wanted.query, wanted.mode, scope), session.library, wanted.hits)
        )

    return Json(await in_lane(session, "questions", found))


async def _until_over(session: Session, grid_id: int) -> None:
    while session.grids.is_running(grid_id):
        await sleep(0.1)
