"""A cited passage by itself: a web page's, or one whose document has changed. The rest open in pipeline/ui/reading."""

import streamlit as st

from pipeline.notes import note
from pipeline.records import PATH_SEPARATOR, Citation, Passage
from pipeline.ui import text
from pipeline.ui.language import _, said
from pipeline.ui.locations import located
from pipeline.ui.reading.prose import passages_html

_TRUSTS = {"high": note("high trust"), "low": note("low trust")}


def show_citation(citation: Citation) -> None:
    passage = citation["passage"]
    st.html(passages_html([passage], passage["id"], passage["id"], citation["quote"]))
    if passage["origin"] == "local":
        st.caption(_("The document has been changed or removed since. This is the passage as it was cited."))


def heading_html(passage: Passage) -> str:
    name = text.html(passage["source"])
    if passage["origin"] == "web":
        name = link_html(passage["source"])
    path = passage["heading"].split(PATH_SEPARATOR)
    facts = (
        passage["title"] if passage["origin"] == "web" else "",
        "" if passage["location"] in path[-2:] and len(path) > 1 else located(passage["location"]),
        "" if passage["heading"] in passage["location"] else PATH_SEPARATOR.join(path[-2:]),
        passage["date"] and _("dated {date}", date=passage["date"]),
        passage["valid_until"] and _("valid until {date}", date=passage["valid_until"]),
        passage["fetched_at"] and _("fetched {date}", date=passage["fetched_at"][:10]),
        said(_TRUSTS.get(passage["trust"], "")) if passage["origin"] == "local" else "",
    )
    details = text.html(" · ".join(filter(None, facts)))
    if url := passage.get("url"):
        details = " · ".join(filter(None, (link_html(url), details)))
    return f'<div class="citation-name">{name}</div><div class="muted plain-text">{details}</div>'


def link_html(url: str) -> str:
    shown = text.html(url)
    is_web = url.lower().startswith(("http://", "https://"))
    return f'<a href="{shown}" target="_blank" rel="noopener noreferrer">{shown}</a>' if is_web else shown
