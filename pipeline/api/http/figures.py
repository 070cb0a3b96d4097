"""A PDF's figure or table as a picture."""

from fastapi import APIRouter, Response

from pipeline.api.following import in_lane
from pipeline.api.http.wire import OwnSession
from pipeline.api.inputs import checked_scope

router = APIRouter(prefix="/api/figure", tags=["Documents"])


@router.get("", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def show_figure(query: str, session: OwnSession, document: str | None = None) -> Response:
    """`query` is its number, as in "table 2", or its subject. Of several that fit, it gives the first."""

    def picture() -> bytes:
        return session.figures(query, checked_scope(session, [], [document] if document else []))[0][1]

    return Response(await in_lane(session, "questions", picture), media_type="image/png")
