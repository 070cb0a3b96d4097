"""The tables that a plan can name, and the rows behind a figure."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from pipeline.api import inputs, outputs
from pipeline.api.following import in_lane
from pipeline.api.http.wire import Json, OwnSession
from pipeline.tables.answering import as_csv
from pipeline.tables.plan import Plan

router = APIRouter(prefix="/api/tables", tags=["Tables"])


@router.get("", response_model=list[outputs.ListedTable])
def list_tables(session: OwnSession, document: Annotated[list[str] | None, Query()] = None) -> Response:
    """The tables of these documents, or of all, with the numbers and columns that a plan needs."""
    tables = session.library.tables(inputs.checked_scope(session, [], document or []))
    return Json(list(map(outputs.table_of, tables)))


@router.post("/rows", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
async def rows_of_plan(plan: Plan, session: OwnSession) -> Response:
    """The rows that the plan's result rests on, as CSV."""
    rows = await in_lane(session, "questions", lambda: as_csv(session.compute(plan.model_dump())))
    return Response(rows, media_type="text/csv")
