"""The page that lists every document which mentions something."""

from typing import cast

import streamlit as st

from pipeline.across.finding import LONGEST, MOST_BY_MEANING, Found, Hit, Mode, excerpt
from pipeline.notes import counted, note
from pipeline.records import Passage
from pipeline.session import Session
from pipeline.ui import language, text
from pipeline.ui.language import _, said
from pipeline.ui.locations import located
from pipeline.ui.reading import Place, show_document
from pipeline.ui.scopes import choose_scope
from pipeline.ui.widgets import paged

DOCUMENTS_A_PAGE = 10
HITS_A_PAGE = 3
_REACH = 130  # characters around a hit
_MARKED = 30  # in the reader, enough to tell it from other hits on its page
_MODES = {"words": note("Words"), "phrase": note("Exact phrase"), "meaning": note("Meaning")}


def show(session: Session) -> None:
    st.title(_("Find"), anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = st.text_input(_("Text to find"), max_chars=LONGEST, key="find_query", icon=":material/search:")
        names = {said(name): mode for mode, name in _MODES.items()}
        key, first = f"find_mode_{language.current()}", next(iter(names))
        mode = cast(Mode, names[st.segmented_control(_("Find by"), list(names), default=first, required=True, key=key)])
        with st.popover(_("Documents"), icon=":material/filter_list:"), st.container(width=320):
            scope = choose_scope(session, "find")
    if not query.strip():
        st.caption(
            _("Words are found in any of their forms, where all stand in one passage. A phrase is found as typed.")
        )
        return
    found = session.find(query, mode, scope)
    counts = {"hits": sum(each.count for each in found), "found": len(found)}
    lines = [
        _("Hits: {hits:,}, in {found:,} of {total:,} documents.", total=len(session.library.documents(scope)), **counts)
    ]
    if mode == "meaning":
        lines.append(_("By meaning, only the {limit} nearest passages count.", limit=MOST_BY_MEANING))
        lines += [_("Some passages are not indexed yet.")] if session.library.unindexed_count() else []
    elif not found:
        lines.append(_("Try “Meaning” for other words that say the same."))
    st.html(f'<div role="status">{" ".join(lines)}</div>')
    key = f"found_{abs(hash((query, mode, repr(scope), counts['hits'])))}"
    listing = st.container()
    for each in paged(found, DOCUMENTS_A_PAGE, key):
        with listing.container(border=True, gap="xsmall", key=f"found_in_{each.document.id}"):
            _show_found(session, each, key)


def _show_found(session: Session, found: Found, key: str) -> None:
    document = found.document
    name = _("{name} (expired)", name=document.name) if document.expired else document.name
    hits = said(counted("{count:,} hit", "{count:,} hits", found.count))
    st.html(f'<b class="plain-text">{text.html(name)}</b> <span class="muted">· {hits}</span>')
    listing = st.container(gap="xsmall")
    shown = {each.passage_id: each for each in paged(found.hits, HITS_A_PAGE, f"{key}_{document.id}")}
    for passage in session.library.passages(shown):
        hit = shown[passage["id"]]
        place_column, words_column = listing.columns([1, 6], gap="xsmall")
        label = text.label(located(passage["location"]), 22) or _("Open")
        icon = ":material/menu_book:"
        is_opened = place_column.button(label, f"hit_{passage['id']}", icon=icon, type="tertiary", size="small")
        words_column.html(f'<div class="plain-text">{_marked(passage, hit)}</div>')
        if is_opened:
            quote = passage["text"][slice(*excerpt(passage, hit.spans[0], _MARKED))] if hit.spans else passage["text"]
            place = Place(passage["id"], passage["page"], quote)
            st.dialog(text.label(document.name, 60), width="medium")(show_document)(session.library, document, place)


def _marked(passage: Passage, hit: Hit) -> str:
    whole = passage["text"].replace("\n", " ")
    spans = hit.spans or [(0, 0)]
    start, end = excerpt(passage, (spans[0][0], spans[-1][1]), _REACH if hit.spans else 3 * _REACH)
    pieces, at = ["… " * bool(start)], start
    for first, last in hit.spans:
        if first >= at:
            pieces.append(f"{text.html(whole[at:first])}<mark>{text.html(whole[first:last])}</mark>")
            at = last
    return "".join([*pieces, text.html(whole[at:end]), " …" * (end < len(whole))])
