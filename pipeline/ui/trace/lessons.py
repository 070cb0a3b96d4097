"""LangGraph's ideas, each explained once, where a run first meets it. Terms stand between pairs of stars."""

from pipeline.notes import Note, note
from pipeline.ui.language import said
from pipeline.ui.trace.markup import Html, tag

GRAPH = note(
    "Each question runs through this LangGraph graph. Ask one, and every **node** appears here as it runs, with what "
    "it changed in the **state** and why the run went the way it did."
)
STATE = note("The **state** is a dictionary that travels through the graph. It starts as this.")
NODE = note("A **node** is a function: it reads the state and returns the keys that it changes.")
REDUCER = note("An update sets a key (=) or overwrites it (↻), unless the key has a **reducer**, which appends (+).")
ROUTER = note(
    "At a **conditional edge**, a **router** reads the state and returns a label. The **path map** turns that label "
    "into the next node."
)
LOOP = note("An edge may lead back, so a node can run again. Such a **loop** ends when a router leads out of it.")
OUTPUT = note("The **output schema** lets only these keys through to the caller.")
SCORES = note(
    "**Keyword** (BM25) and **vector** (cosine) search nominate passages, and a quick reading scores the best "
    "(**rerank**). The **score** is rerank + trust + date, less up to 3 for a poor match in the two searches. A dash "
    "means that a stage never saw the passage."
)


def lesson(message: Note) -> Html:
    pieces = said(message).split("**")
    return tag("p", "t-lesson", [tag("b", "", each) if at % 2 else each for at, each in enumerate(pieces)])
