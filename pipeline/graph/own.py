"""Reads the user's graph file, which adds nodes or replaces the judge or the writer. It does not import LangGraph."""

import hashlib
import inspect
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from pipeline.errors import GlassragError, SettingError
from pipeline.graph.state import State
from pipeline.graph.steps import ASK_DOCUMENT, ASK_WEB, CHOOSE_DOCUMENTS, RESOLVE_QUERY, SEARCH_WEB, STEPS
from pipeline.notes import Note, note
from pipeline.outgoing import StoppedError

Function = Callable[..., Any]

END = "END"
# A run starts with `resolve_query`, what the user allowed is what goes to the web, and `Send` names its own target.
_CLOSED = {"before": (RESOLVE_QUERY, SEARCH_WEB, ASK_DOCUMENT), "after": (ASK_WEB, CHOOSE_DOCUMENTS, ASK_DOCUMENT, END)}


@dataclass(frozen=True)
class OwnNode:
    function: Function
    side: str  # "before" or "after"
    neighbour: str


class OwnGraph:
    """What the file's `customise(graph)` is given. `label` tells this version of the file from any other."""

    def __init__(self, path: Path | None = None, label: str = "") -> None:
        self.path, self.label = path, label
        self.nodes: dict[str, OwnNode] = {}
        self.keys: list[str] = []
        self.judge: Function | None = None
        self.writer: Function | None = None
        self.reviews_writer = True

    def add_node(self, node: Function, *, before: str = "", after: str = "", keys: Sequence[str] = ()) -> None:
        """`node(state, context)` returns the keys that it changes. `keys` are those that the state lacks."""
        _check_takes(node, "state", "context")
        name, (side, neighbour) = node.__name__, ("before", before) if before else ("after", after)
        places = [each for each in (*STEPS, *self.nodes, END) if each not in _CLOSED[side]]
        if bool(before) == bool(after):
            raise SettingError(note('Give either before="..." or after="...", with the name of a node.'))
        if neighbour not in places:
            values = {"side": side, "name": neighbour, "names": ", ".join(places)}
            raise SettingError(note("{side}={name!r} is no place for a node. These are: {names}.", **values))
        if name in (*STEPS, *self.nodes, END) or not name.isidentifier():
            raise SettingError(note("A node cannot be called {name}. Give its function a name of its own.", name=name))
        self.nodes[name] = OwnNode(node, side, neighbour)
        self.keys += [key for key in ([keys] if isinstance(keys, str) else keys) if key not in State.__annotations__]

    def replace_judge(self, judge: Function) -> None:
        """`judge(question, passages, context)` returns a confidence from 0 to 1 for each passage."""
        _check_takes(judge, "question", "passages", "context")
        self.judge = judge

    def replace_writer(self, writer: Function, *, review: bool = True) -> None:
        """`writer(question, quotations, context)` returns the answer, in which [1] cites the first quotation."""
        _check_takes(writer, "question", "quotations", "context")
        self.writer, self.reviews_writer = writer, review

    @contextmanager
    def blamed(self, function: Function | None = None) -> Iterator[None]:
        """Turns what goes wrong into one line, with the file's line: where it was raised, or else the function's."""
        try:
            yield
        except StoppedError:
            raise
        except (Exception, SystemExit) as error:
            lines = [
                each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(self.path)
            ]
            what: Note | str = f"{type(error).__name__}: {' '.join(str(error).split())}"
            if isinstance(error, GlassragError):
                what = error.message
            elif isinstance(error, SyntaxError) and error.filename == str(self.path):
                lines, what = [error.lineno], f"{type(error).__name__}: {error.msg}"
            line = lines[-1] if lines else function.__code__.co_firstlineno if function else None
            where = {"file": self.path and self.path.name, "line": line or 1}
            raise SettingError(note("{file}, line {line}: {what}", what=what, **where)) from error


@cache
def own_graph(path: Path | None) -> OwnGraph:
    """The file runs once in a process, or until it has no mistake. Raises SettingError."""
    if path is None:
        return OwnGraph()
    try:
        data = path.read_bytes()
    except OSError as error:
        cause = {"path": str(path), "cause": error.strerror}
        raise SettingError(note("The graph file {path} cannot be read: {cause}.", **cause)) from error
    digest = hashlib.sha256(data).hexdigest()[:8]
    graph, module = OwnGraph(path, f"{path.name} ({digest})"), ModuleType(f"own_graph_{digest}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the modules beside it, which can then hide no others
    with graph.blamed():
        source = decode_source(data)
        # The trace shows the code that runs, though the file may have been edited since.
        linecache.cache[str(path)] = (len(source), None, source.splitlines(keepends=True), str(path))
        exec(compile(data, str(path), "exec"), vars(module))
        if not inspect.isfunction(customise := vars(module).get("customise")):
            raise SettingError(note("It needs a function called customise(graph)."))
    with graph.blamed(customise):
        customise(graph)
    return graph


def _check_takes(function: Function, *names: str) -> None:
    try:
        inspect.signature(function).bind(*names)
        is_plain = hasattr(function, "__code__") and not inspect.iscoroutinefunction(function)
    except (TypeError, ValueError):
        is_plain = False
    if not is_plain:
        raise SettingError(note("Give a plain function that takes ({names}).", names=", ".join(names)))
