"""LangGraph's ideas, each explained once, where a run first meets it."""

from pipeline.ui.trace.markup import Html, lesson, tag


def _term(word: str, classes: str = "") -> Html:
    return tag("b", classes, word)


GRAPH = lesson(
    "Each question runs through this LangGraph graph. Ask one, and every ",
    _term("node"),
    " appears here as it runs, with what it changed in the ",
    _term("state"),
    " and why the run went the way it did.",
)
STATE = lesson(
    "The ",
    _term("state"),
    " is a dictionary that travels through the graph. Its keys are ",
    _term("input", "t-key input"),
    ", ",
    _term("internal"),
    " or ",
    _term("output", "t-key output"),
    ", and it starts as this.",
)
NODE = lesson("A ", _term("node"), " is a function: it reads the state and returns the keys that it changes.")
REDUCER = lesson(
    "An update sets a key (=) or overwrites it (↻), unless the key has a ", _term("reducer"), ", which appends (+)."
)
ROUTER = lesson(
    "At a ",
    _term("conditional edge"),
    ", a ",
    _term("router"),
    " reads the state and returns a label. The ",
    _term("path map"),
    " below turns that label into the next node.",
)
OUTPUT = lesson("The ", _term("output schema"), " lets only these keys through to the caller.")
