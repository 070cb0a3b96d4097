"""The values that pass between Glassrag's parts.

Those that enter graph state are TypedDicts of plain values, so that checkpoints, traces and JSON hold them as they are.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict  # pydantic cannot describe typing's own before Python 3.12

from pipeline.notes import Note, Worded

Trust = Literal["high", "normal", "low"]
Route = Literal["local", "web", "none"]
WebMode = Literal["auto", "ask", "off"]
FigureKind = Literal["figure", "table"]
BlockKind = Literal["text", "heading", "item", "code", "row", "aside"]

PATH_SEPARATOR = " › "


class Row(TypedDict):
    """A table row as shown. `table` tells one document's tables apart; `cells` lines up with `columns`.

    `values` lines up with `cells`, and is there only where some cell counts for other than it shows. Each is the exact
    number as a plain decimal, "" for a merged cell's repeat, which must not count again, or None for what is shown.

    `unit` is the scale or unit that the document states for the whole table, such as "In thousands of dollars", and so
    for any figure worked out from its cells. `notes` are the comments on its cells and the addresses of their links.

    Only a table's first row has `hidden`, the number of filled rows that its sheet hides, and `pivot`, which says that
    the table is a pivot table's output.
    """

    table: str
    columns: list[str]
    cells: list[str]
    values: NotRequired[list[str | None]]
    unit: NotRequired[str]
    notes: NotRequired[list[str]]
    hidden: NotRequired[int]
    pivot: NotRequired[bool]


@dataclass(frozen=True)
class Block:
    """A paragraph, list item, piece of code, heading or table row, and where it stands.

    A row's text carries its column names: "Region: North | Sales: 40". An item's starts with its number or mark. An
    aside, such as a chart's labels, is part of the document's text but of no chunk.

    `location` is for people, such as "page 3", "slide 2" or "Sales, row 7". `heading` is the path of what the text
    belongs to, outermost first and joined by `PATH_SEPARATOR`: headings, clause, caption, form's owner, speaker.
    `opens` is set where a topic starts without a heading of its own. `depth` counts the lists around the block.

    `date` is set where a part of a document has its own, as each message of a mailbox and the mail that it quotes do.
    It is ISO, perhaps with a clock time, as in "2026-03-02 09:15:00", and the later of two sorts last as text.
    """

    text: str
    location: str = ""
    heading: str = ""
    page: int | None = None
    kind: BlockKind = "text"
    row: Row | None = None
    opens: bool = False
    depth: int = 0
    date: str | None = None


@dataclass(frozen=True)
class Figure:
    """A figure or table on one page of a PDF. A table that goes on over several pages is one on each.

    `number` is as printed, such as "3" or "A.2", and `caption` is whole. Both are empty for a table without a caption.
    `box` is left, top, right and bottom, as shares of the page as a viewer shows it. `turns` are the quarter turns,
    anticlockwise, that bring it upright. `table` is the `Row["table"]` of its rows, if it was read as rows.
    """

    kind: FigureKind
    number: str
    caption: str
    page: int
    box: tuple[float, float, float, float]
    turns: int = 0
    table: str = ""


@dataclass(frozen=True)
class Extraction:
    """What a reader found. `date` is ISO, from the file's own metadata. `warnings` name text that went unread.

    `encoding` is that of any text that was not Unicode. `locked` has the locations of the files within it that went
    unread for want of a password.
    """

    blocks: list[Block]
    title: str = ""
    date: str | None = None
    warnings: list[Worded] = field(default_factory=list)
    encoding: str = ""
    locked: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)


@dataclass(frozen=True)
class Chunk:
    """Whole sentences, or one table row: `Extraction.text[start:end]`. Once stored or ranked it is a passage.

    `heading` is the part of the path that all its text shares. Of a very long row's chunks, only the first has `row`.
    `lead_in` governs a list that it starts inside of, and `date` is that of its message or heading. `gap` is the white
    space since the last chunk, or None where an aside stands between them.
    """

    text: str
    start: int
    end: int
    location: str
    heading: str
    page: int | None
    row: Row | None
    lead_in: str = ""
    date: str | None = None
    gap: str | None = None


class Passage(TypedDict):
    """A piece of a document or web page. `source` is the document's name or the page's URL.

    `id` is a stored passage's number, never reused, or the chunk's position in its web page.
    """

    id: int
    origin: Literal["local", "web"]
    document_id: int | None
    source: str
    title: str
    heading: str
    location: str
    page: int | None
    text: str
    row: Row | None
    trust: Trust
    date: str | None
    valid_until: str | None
    fetched_at: str | None
    subject: NotRequired[str]  # what its document is about
    url: NotRequired[str]  # from which its document was fetched
    lead_in: NotRequired[str]
    gap: NotRequired[str | None]
    is_dated: NotRequired[bool]  # someone stated its date; otherwise that is only when the file was made or saved
    is_of_date: NotRequired[bool]  # that the question asks for; left out where it asks for none, or that is unclear
    dated_as: NotRequired[str]  # the question's words for that date
    score: NotRequired[float]
    match: NotRequired[list[float]]  # its fused score for each part of the question
    nearness: NotRequired[float]  # how much nearer than usual the library comes to the question, as a cosine


def bare_passage(number: int, text: str) -> Passage:
    """Of no stored document, and with nothing known about it."""
    return Passage(
        id=number,
        origin="local",
        document_id=None,
        source="",
        title="",
        heading="",
        location="",
        page=None,
        text=text,
        row=None,
        trust="normal",
        date=None,
        valid_until=None,
        fetched_at=None,
    )


def passage_key(passage: Passage) -> tuple[str, int]:
    """An id alone does not tell web pages' passages apart."""
    return passage["source"], passage["id"]


class Candidate(TypedDict):
    """One line of a search's table. A score is None where that stage never saw the passage.

    `score` is `rerank + trust + date`, less a little for a low `fused`. `dropped` says where it fell out, and is None
    for a passage that was kept.
    """

    passage: Passage
    keyword: float | None
    vector: float | None
    fused: float
    rerank: float | None
    trust: float | None
    date: float | None
    score: float | None
    dropped: str | None


class Citation(TypedDict):
    """`quote` stands word for word in `passage["text"]`. Citation n is `[n]` in the response, counted from 1.

    `direct` is the sentence of the quote that answers most directly. One of `closest` also quotes the text around.
    """

    source: str
    location: str
    quote: str
    passage: Passage
    direct: NotRequired[str]


class Answer(TypedDict):
    """`response` is plain text, never Markdown."""

    response: str
    citations: list[Citation]


class TableReading(TypedDict):
    """One way to read a question about a table: in words, as a plan, and with the `value` that it gives."""

    reading: str
    value: str
    plan: dict[str, Any]
    chance: float
    document_id: int


class Message(TypedDict):
    """A stored chat's last reply also tells what its turn resolved, cited, computed, offered and was told is wrong."""

    role: Literal["user", "assistant"]
    content: str
    question: NotRequired[str]
    earlier: NotRequired[list[str]]
    citations: NotRequired[list[Citation]]
    closest: NotRequired[list[int]]
    rejected: NotRequired[list[int]]
    plan: NotRequired[dict[str, Any] | None]


class Scope(TypedDict, total=False):
    """Limits a chat to these collections and documents (by name), taken together. Empty means the whole library."""

    collections: list[str]
    documents: list[str]


class Disclosure(TypedDict):
    """Something that left the machine: to which host, why, and exactly what."""

    to: str
    purpose: str
    sent: str


@dataclass(frozen=True)
class WebPage:
    """A search result. `text` is paragraphs between blank lines, or the snippet where `problem` says why not."""

    url: str
    title: str
    text: str
    fetched_at: str
    date: str | None = None
    problem: Note | str | None = None


@dataclass(frozen=True)
class WebFile:
    """A PDF or another file at an address. `name` ends as its format's files do."""

    url: str
    name: str
    data: bytes = field(repr=False)


def document_ids_in(value: object) -> set[int]:
    """The documents of the passages that lie anywhere within `value`."""
    if isinstance(value, dict):
        if "document_id" in value:
            return {value["document_id"]} - {None}
        value = list(value.values())
    if not isinstance(value, list):
        return set()
    return {document_id for each in value if isinstance(each, (dict, list)) for document_id in document_ids_in(each)}
