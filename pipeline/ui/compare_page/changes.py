"""Each change with its differing words marked, and its place in both documents."""

from contextlib import suppress

import streamlit as st

from pipeline.comparing import wording
from pipeline.comparing.changes import Change, Comparison, Side
from pipeline.errors import ReadError
from pipeline.session import Session
from pipeline.ui import language, text
from pipeline.ui.language import _, said
from pipeline.ui.locations import located
from pipeline.ui.reading import pages
from pipeline.ui.reading.prose import passages_html
from pipeline.ui.widgets import paged

PAGE_SIZE = 25
PASSAGES_AROUND = 8


def show_changes(session: Session, comparison: Comparison) -> None:
    if not (changes := comparison.changes):
        return
    by_weight, by_place = _("Amounts, dates and negations first"), _("In the document's order")
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        order = st.segmented_control(
            _("Sort"),
            [by_weight, by_place],
            default=by_weight,
            required=True,
            key=f"change_order_{language.current()}",
            size="small",
            label_visibility="collapsed",
        )
        if order == by_place:
            changes = sorted(changes, key=lambda each: each.position)
        listed = paged(changes, PAGE_SIZE, f"changes_{hash((comparison.old, comparison.new, order, len(changes)))}")
    for change in listed:
        with st.container(key=f"change_{change.position}", gap=None):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.html(_tags(change), width="stretch")
                key, icon = f"both_{change.position}", ":material/menu_book:"
                is_opened = st.button(_("Open both sources"), key, icon=icon, type="tertiary", size="small")
            st.html(f'<div class="change">{_side_html(change.old, "del")}{_side_html(change.new, "ins")}</div>')
        if is_opened:
            st.dialog(said(wording.title(change)), width="large")(_show_sources)(session, change)


def _tags(change: Change) -> str:
    kinds = dict.fromkeys([change.kind, *["moved"] * change.moved])
    tags = [f'<b class="{kind}">{said(wording.KINDS[kind])}</b>' for kind in kinds]
    tags += [f"<span>{said(wording.CONCERNS[each])}</span>" for each in change.concerns]
    return f'<div class="change-tags">{"".join(tags)}</div>'


def _side_html(side: Side, element: str) -> str:
    if not side.text:
        absent = _("Not in the old version") if element == "del" else _("Not in the new version")
        return f'<div class="muted absent">{absent}</div>'
    version = _("Old version") if element == "del" else _("New version")
    place = " · ".join(filter(None, (version, wording.place(side, located))))
    pieces = ((text.html(piece.replace("\n\n", "\n")), is_marked) for piece, is_marked in side.pieces())
    marked = "".join(f"<{element}>{piece}</{element}>" if is_marked else piece for piece, is_marked in pieces)
    return f'<div><div class="muted">{text.html(place)}</div><div class="plain-text" tabindex="0">{marked}</div></div>'


def _show_sources(session: Session, change: Change) -> None:
    for column, name, side in zip(st.columns(2), ("old", "new"), (change.old, change.new), strict=True):
        place = wording.place(side, located) if side.text else _("The clause would stand here.")
        column.html(
            f'<div class="citation-name">{text.html(side.source["source"])}</div>'
            f'<div class="muted">{text.html(place)}</div>'
        )
        with column.container(key=f"version_{name}"):  # compare.js scrolls it to the quotation
            _show_source(session, side)


def _show_source(session: Session, side: Side) -> None:
    """A PDF's page. Of another document, and of a locked PDF, the text around. Of an upload, the passage alone."""
    passage, quote = side.source["passage"], side.source["quote"] if side.text else ""
    near = [passage]
    if passage["document_id"]:
        original = session.library.original_of(passage)
        if original and original.suffix == ".pdf" and passage["page"]:
            with suppress(ReadError):
                drawn = pages.picture(original, passage["page"], quote)
                st.html(f'<span class="reading-target" data-depth="{drawn.highlight_top or 0}"></span>')
                st.image(
                    drawn.png, width="stretch", output_format="PNG", alt=_("Page {number}", number=passage["page"])
                )
                return
        near = list(session.library.passages_around(passage["id"], PASSAGES_AROUND, PASSAGES_AROUND).values())
    st.html(passages_html(near, passage["id"], passage["id"], quote))
