"""The JSON that every interface gives. The types also describe it, in OpenAPI and to MCP clients."""

import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict  # pydantic cannot describe typing's own before Python 3.12

from pipeline.chats.records import Step, Turn
from pipeline.library.records import Document, Result, Status, Table
from pipeline.notes import say
from pipeline.records import Citation, Passage, Route
from pipeline.search.ranking import Ranking
from pipeline.tables.plan import Plan


class Place(TypedDict):
    """`url` is there for a document that was fetched from the web."""

    source: str
    location: str
    url: NotRequired[str]


class Quotation(Place):
    """`quote` stands word for word in `source`. `direct` is the sentence of it that answers most directly."""

    quote: str
    direct: NotRequired[str]


class NodeUpdate(TypedDict):
    node: str
    update: dict[str, Any]
    seconds: float


class Reading(TypedDict):
    """One way to read a question about a table. Ask again with its `plan` to have it answered so."""

    reading: str
    value: str
    plan: Plan


class Reply(TypedDict):
    """`response` is plain text, where `[n]` is citation n. `closest` is offered for reading, never as the answer.

    An answer from a table has its `value` alone, and the `plans` that gave it. An unsure one has `readings`.
    """

    response: str
    route: Route
    citations: list[Quotation]
    closest: NotRequired[list[Quotation]]
    value: NotRequired[str]
    plans: NotRequired[list[Plan]]
    readings: NotRequired[list[Reading]]


class Answer(Reply):
    steps: list[NodeUpdate]
    seconds: float
    error: NotRequired[str]


class FoundPassage(Place):
    text: str
    score: float | None


class Found(TypedDict):
    """The best comes first. `notes` say what the search had to do without."""

    passages: list[FoundPassage]
    notes: list[str]


class ListedTable(TypedDict):
    """`table` is its number in a plan. It ends when its document is replaced, and is never given to another."""

    table: int
    document: str
    name: str
    columns: list[str]
    rows: int


class FileResult(TypedDict):
    name: str
    status: Status
    message: str


def reply_of(turn: Turn) -> Reply:
    citations = list(map(_quotation, turn.citations))
    reply = Reply(response=say(turn.error or turn.response), route=turn.route, citations=citations)
    if turn.closest:
        reply["closest"] = list(map(_quotation, turn.closest))
    computed: dict[str, Any] = dict(turn.computed)
    if readings := computed.get("readings"):
        computed["readings"] = [{key: each[key] for key in Reading.__annotations__} for each in readings]
    return cast(Reply, reply | computed)


def answer_of(turn: Turn, asked: float | None = None) -> Answer:
    """`asked` is `time.perf_counter()` as the question came in. Without it, `seconds` is the run's own."""
    seconds = turn.seconds if asked is None else time.perf_counter() - asked
    answer: Answer = {**reply_of(turn), "steps": list(map(update_of, turn.steps)), "seconds": round(seconds, 4)}
    if turn.error:
        answer["error"] = say(turn.error)
    return answer


def update_of(step: Step) -> NodeUpdate:
    return NodeUpdate(node=step.node, update=step.update, seconds=round(step.seconds, 4))


def found_of(ranking: Ranking) -> Found:
    passages = [
        cast(FoundPassage, {key: each.get(key) for key in ("source", "location", "text", "score")} | _url(each))
        for each in ranking.kept
    ]
    return Found(passages=passages, notes=list(map(say, ranking.notes)))


def document_of(document: Document) -> dict[str, Any]:
    return asdict(document) | {"expired": document.expired}


def table_of(table: Table) -> ListedTable:
    return ListedTable(
        table=table.id, document=table.document, name=table.key, columns=table.columns, rows=table.row_count
    )


def result_of(result: Result) -> FileResult:
    return FileResult(name=result.name, status=result.status, message=say(result.message))


def place_of(cited: Place | Citation | Passage) -> str:
    return ", ".join(filter(None, (cited["source"], cited["location"], _url(cited).get("url"))))


def trace_address(app_address: str, turn: Turn) -> str:
    return f"{app_address.rstrip('/')}/?chat={turn.chat_id}"


def _quotation(cited: Citation) -> Quotation:
    return cast(Quotation, {key: held for key, held in cited.items() if key != "passage"} | _url(cited))


def _url(cited: Mapping[str, Any]) -> dict[str, Any]:
    url = cited.get("passage", cited).get("url")
    return {"url": url} if url else {}
