"""What a citation opens: its passage, its table row or its PDF page, with the quote highlighted."""

from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.errors import ReadError
from pipeline.readers.pdf_view import render_page
from pipeline.readers.source import LockedError
from pipeline.records import Citation, Passage, Row
from pipeline.ui import text


def show_citation(assistant: Assistant, citation: Citation) -> None:
    """The passage is as it was when it was cited. Its page and its neighbours show only while they are still stored."""
    passage, quote, library = citation["passage"], citation["quote"], assistant.library
    stored = passage["origin"] == "local" and bool(library.passages([passage["id"]]))
    original = library.original_of(passage)
    pdf = original if original and original.suffix == ".pdf" and passage["page"] else None
    around = library.neighbours(passage["id"]) if stored and not pdf else (None, None)
    body = _row(passage["row"], quote) if passage["row"] else _prose(passage, quote, *around)
    st.html(f'<div class="citation">{_heading(passage)}{body}</div>')
    if pdf:
        _show_page(pdf, passage["page"] or 1, quote)
    elif passage["origin"] == "local" and not stored:
        st.caption("The document has been changed or removed since. This is the passage as it was cited.")


def _heading(passage: Passage) -> str:
    name = text.html(passage["source"])
    if passage["origin"] == "web" and urlsplit(passage["source"]).scheme in ("http", "https"):
        name = f'<a href="{name}" target="_blank" rel="noopener noreferrer">{name}</a>'
    facts = (
        passage["title"] if passage["origin"] == "web" else "",
        "" if passage["heading"].endswith(f" › {passage['location']}") else passage["location"],
        "" if passage["heading"] in passage["location"] else passage["heading"],
        passage["date"] and f"dated {passage['date']}",
        passage["valid_until"] and f"valid until {passage['valid_until']}",
        passage["fetched_at"] and f"fetched {passage['fetched_at'][:10]}",
        f"{passage['trust']} trust" if passage["origin"] == "local" and passage["trust"] != "normal" else "",
    )
    details = text.html(" · ".join(filter(None, facts)))
    return f'<div class="citation-name">{name}</div><div class="muted plain-text">{details}</div>'


def _prose(passage: Passage, quote: str, before: Passage | None, after: Passage | None) -> str:
    start, found, end = passage["text"].partition(quote) if quote else (passage["text"], "", "")
    marked = text.html(start) + (f"<mark>{text.html(found)}</mark>" if found else "") + text.html(end)
    return (
        f'<div class="citation-passage">{_context(before, passage)}'
        f'<p class="plain-text">{marked}</p>{_context(after, passage)}</div>'
    )


def _context(neighbour: Passage | None, passage: Passage) -> str:
    if not neighbour or neighbour["row"] or neighbour["location"] != passage["location"]:
        return ""
    return f'<p class="plain-text citation-context">{text.html(neighbour["text"])}</p>'


def _row(row: Row, quote: str) -> str:
    names = "".join(f'<th scope="col">{text.html(name)}</th>' for name in row["columns"])
    cells = "".join(
        f"<td><mark>{text.html(cell)}</mark></td>" if cell and cell in quote else f"<td>{text.html(cell)}</td>"
        for cell in row["cells"]
    )
    table = f"<table><thead><tr>{names}</tr></thead><tbody><tr>{cells}</tr></tbody></table>"
    return f'<div class="citation-row" tabindex="0">{table}</div>'


def _show_page(path: Path, page: int, quote: str) -> None:
    key = f"password_{path.name}"
    password = st.session_state.get(key) or None
    try:
        st.image(_page_picture(path, page, quote, password), f"Page {page}", width="stretch", output_format="PNG")
    except LockedError:
        st.text_input("This PDF's password, to show the page. It is not saved.", type="password", key=key)
        if password:
            st.error("The password is wrong for this file.")
    except ReadError as error:
        st.caption(text.markdown(str(error)))
    else:
        if password:  # Streamlit forgets the value of a field that is no longer drawn
            st.session_state[key] = password


@st.cache_data(max_entries=4, ttl="10m", show_spinner="Drawing the page")
def _page_picture(path: Path, page: int, quote: str, password: str | None) -> bytes:
    """Kept for a while, because an open dialog is drawn again on every rerun."""
    return render_page(path, page, quote, password)
