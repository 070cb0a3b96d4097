"""Text from users, documents, the web and models stays text. Whatever a page draws of it goes through here."""

import re
from collections.abc import Callable, Iterable
from html import escape

_SYNTAX = re.compile(r"[\\`*_\[\]{}<>$&~|#:]|^[-+=]|(?<=\d)[.)](?=\s|$)")

# Streamlit finds emoji codes, icons, bare links and arrows after it has undone backslashes, so those are cut in two
# by an empty element, which leaves the text itself as it was.
_REWRITTEN = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>=~])(?=[->=])", re.IGNORECASE)
_EMPTY_ELEMENT = ":red[]"


def markdown(text: str) -> str:
    """For `st.markdown`, captions, alerts, toasts and help. Keeps line breaks, but not indentation."""
    return "  \n".join(_escape_line(line.strip()) for line in text.splitlines())


def label(text: str, limit: int | None = None) -> str:
    """For the label of a widget, expander, tab or dialog: one line, of `limit` characters at most."""
    return _escape_line(one_line(text, limit))


def html(text: str) -> str:
    """For `st.html`, in an element or a quoted attribute. Never for `st.markdown`, which would read it as Markdown."""
    return escape(text)


def table(columns: Iterable[str], rows: Iterable[Iterable[str]], cell: Callable[[str], str] = html) -> str:
    """For `st.html`. `cell` turns a cell's text into HTML, and must escape it."""
    head = "".join(f'<th scope="col">{cell(name)}</th>' for name in columns)
    body = "".join(f"<tr>{''.join(f'<td>{cell(each)}</td>' for each in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def one_line(text: str, limit: int | None = None) -> str:
    """Not escaped."""
    line = " ".join(text.split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _escape_line(line: str) -> str:
    return _EMPTY_ELEMENT.join(_SYNTAX.sub(r"\\\g<0>", piece) for piece in _REWRITTEN.split(line))
