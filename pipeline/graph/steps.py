"""What the trace, reruns and erasure know of each node. It does not import LangGraph, so any front end can read it."""

from dataclasses import dataclass

from pipeline.notes import Note, note

RESOLVE_QUERY = "resolve_query"
SEARCH_LOCAL = "search_local"
GRADE = "grade"
REWORD = "reword"
ANSWER = "answer"
REVIEW = "review"
ASK_WEB = "ask_web"
SEARCH_WEB = "search_web"
ABSTAIN = "abstain"
COMPUTE_TABLE = "compute_table"
SUMMARISE = "summarise"
COMPARE_DOCUMENTS = "compare_documents"
SHOW_FIGURE = "show_figure"
REVISIT = "revisit"
ANSWER_DIRECTLY = "answer_directly"
CHOOSE_DOCUMENTS = "choose_documents"
ASK_DOCUMENT = "ask_document"
GATHER_ANSWERS = "gather_answers"
FIND_MENTIONS = "find_mentions"


@dataclass(frozen=True)
class StepType:
    """`purpose` describes the node in the trace, and `doing` in the chat while it runs.

    `reads` are the choices of a rerun that it is the first to read. `textless` are further keys of its update that
    hold no document's text as long as the question is in the user's own words, and so outlive an erasure. With
    `shows_draft`, a language model's unchecked text stays on the page while it runs.
    """

    purpose: Note | None = None
    doing: Note | None = None
    reads: tuple[str, ...] = ()
    textless: tuple[str, ...] = ()
    is_search: bool = False
    shows_draft: bool = False


STEPS = {
    RESOLVE_QUERY: StepType(
        note("Works out what is asked: a question, a follow-up, or something that needs no search."),
        note("Reading the question"),
        reads=("question", "scope", "plans", "graph", "llm_model", "plan_prompt"),
        textless=("question", "resolution"),
    ),
    SEARCH_LOCAL: StepType(
        note("Searches your documents by keywords and by meaning, and weighs the best passages against your tables."),
        note("Searching your documents"),
        reads=("keep", "passage_size", "candidates", "keyword_weight", "judge_prompt"),
        is_search=True,
    ),
    GRADE: StepType(
        note("Decides whether the passages answer the question, and sets the success flag."),
        note("Checking whether the passages answer"),
        reads=("threshold", "flag"),
        textless=("reason", "evidence"),
    ),
    REWORD: StepType(note("After a miss, has the documents searched once more, in other words.")),
    ANSWER: StepType(
        note("Quotes what answers. A language model, if one is set, also writes a draft."),
        note("Writing the answer"),
        reads=("answer_prompt",),
        shows_draft=True,
    ),
    REVIEW: StepType(
        note("Checks the answer against its sources."),
        note("Checking the answer against its sources"),
        shows_draft=True,
    ),
    ASK_WEB: StepType(
        note("Decides whether the question may go to the web, and asks you where it must."), reads=("web_mode",)
    ),
    SEARCH_WEB: StepType(
        note("Searches the web, and ranks the pages as your documents are ranked."),
        note("Searching the web"),
        textless=("disclosures",),
        is_search=True,
    ),
    ABSTAIN: StepType(note("Says that no clear answer was found, and why.")),
    COMPUTE_TABLE: StepType(
        note("Works out the answer from a table's cells or, where it is unsure, offers its readings."),
        note("Working through your tables"),
    ),
    SUMMARISE: StepType(
        note("Summarises a whole document, or asks which one is meant."),
        note("Summarising"),
        reads=("summary_prompt",),
        shows_draft=True,
    ),
    CHOOSE_DOCUMENTS: StepType(
        note("Lists the documents that will each be asked."), reads=("threshold", "keyword_weight", "cell_prompt")
    ),
    ASK_DOCUMENT: StepType(
        note("Asks one document: reads its few best passages, and picks the words that answer."),
        note("Asking each document"),
    ),
    GATHER_ANSWERS: StepType(note("Puts the documents' answers together, and counts those that gave none.")),
    FIND_MENTIONS: StepType(
        note("Lists every document whose text has the words, with how often."), note("Searching your documents")
    ),
    COMPARE_DOCUMENTS: StepType(note("Lists what changed between two versions of a document."), note("Comparing")),
    SHOW_FIGURE: StepType(note("Finds the figure or table that is asked for, by its number or its caption.")),
    REVISIT: StepType(
        note("Goes back to the last answer: its source, more of it, a choice that it offered, or other words for it."),
        reads=("rewrite_prompt", "candidates", "keyword_weight"),
        shows_draft=True,
    ),
    ANSWER_DIRECTLY: StepType(
        note("Replies without a search: to a greeting, or with the list of documents."), note("Writing the answer")
    ),
}


@dataclass(frozen=True)
class Fold:
    """Side branches that the diagram folds away under one title. A node that is in no fold is always drawn."""

    title: Note
    nodes: tuple[str, ...]


FOLDS = (
    Fold(
        note("Other tasks"),
        (
            SUMMARISE,
            COMPARE_DOCUMENTS,
            SHOW_FIGURE,
            CHOOSE_DOCUMENTS,
            ASK_DOCUMENT,
            GATHER_ANSWERS,
            FIND_MENTIONS,
            REVISIT,
            ANSWER_DIRECTLY,
        ),
    ),
    Fold(note("Tables and retries"), (COMPUTE_TABLE, REWORD)),
)


def type_of(node: str) -> StepType:
    """A node of the user's own needs no entry: nothing of it is assumed to be free of text."""
    return STEPS.get(node, StepType())


def reads(node: str, choice: str) -> bool:
    """A node of the user's own may read any."""
    return node not in STEPS or choice in STEPS[node].reads
