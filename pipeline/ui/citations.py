"""A cited passage by itself: a web page's, or one whose document has changed. The rest open in pipeline/ui/reading."""

from urllib.parse import urlsplit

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
    if passage["origin"] == "web" and urlsplit(passage["source"]).scheme in ("http", "https"):
        name = f'<a href="{name}" target="_blank" rel="noopener noreferrer">{name}</a>'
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
    return f'<div class="citation-name">{name}</div><div class="muted plain-text">{details}</div>'
