"""Under an answer from a table: its chart, its plan to edit and its rows. Under an unsure one, the readings."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from pipeline.chats.records import Turn, Values
from pipeline.errors import QuestionError
from pipeline.notes import language_of
from pipeline.records import TableReading
from pipeline.session import Session
from pipeline.tables.answering import as_csv, rows_behind
from pipeline.tables.caveats import caveats_of
from pipeline.tables.computing import Result
from pipeline.tables.plan import MOST_RESULTS, Plan
from pipeline.tables.wording import reading_of, subject_of, value_of
from pipeline.ui import language, text
from pipeline.ui.chat import this_tab
from pipeline.ui.chat.plan_form import ask_for_plan
from pipeline.ui.language import _, said

_ROWS_SHOWN = 200
_LONGEST_VALUE = 600  # characters
_MOST_BARS = 25


def show_computed(session: Session, turn: Turn) -> None:
    if turn.removal:  # its table's number may be another table's by now
        return
    readings, plans = turn.computed.get("readings", []), turn.computed.get("plans", [])
    for number, reading in enumerate(readings):
        _show_reading(session, turn, number, reading)
    for number, plan in enumerate(plans):
        if plan.get("group") and turn.citations:
            with suppress(QuestionError):
                result = session.compute(plan)
                if value_of(result, language_of(turn.query)) in turn.computed["value"]:  # the table is as it was
                    _show_series(result, f"series_{turn.id}_{number}")
    plans = plans or [each["plan"] for each in readings[:1]]
    for number in range(len(plans)):
        _show_plan(session, turn, plans, number)


def _use(session: Session, turn: Turn, plans: Sequence[Values]) -> None:
    with this_tab.noticing():
        rerun = session.answer_by(turn.id, plans)
        session.wait(rerun.id, this_tab.QUICK_SECONDS)
        this_tab.open_chat(rerun.chat_id)


def _show_reading(session: Session, turn: Turn, number: int, reading: TableReading) -> None:
    with st.container(key=f"closest_reading_{turn.id}_{number}", gap=None):
        st.html(
            f'<div class="closest"><b>{number + 1}. {text.html(reading["reading"])}</b>'
            f'<div class="plain-text" tabindex="0">{text.html(reading["value"])}</div></div>'
        )
        st.button(
            _("Use as the answer"),
            key=f"use_reading_{turn.id}_{number}",
            icon=":material/check:",
            type="tertiary",
            size="small",
            on_click=_use,
            args=(session, turn, [reading["plan"]]),
        )


def _show_plan(session: Session, turn: Turn, plans: list[Values], number: int) -> None:
    key = f"plan_{turn.id}_{number}"
    label = _("Plan and rows") if len(plans) == 1 else _("Plan and rows of part {number}", number=number + 1)
    opened = st.expander(label, key=key, icon=":material/tune:", on_change="rerun")
    if not opened.open:
        st.session_state.pop(f"{key}_filters", None)
        return
    with opened:
        own = Plan.model_validate(plans[number])
        plan = ask_for_plan(session, own, turn.input.get("scope"), key)
        if plan is None:
            st.caption(_("Its table is no longer in the library as it was. Ask again."))
            return
        try:
            result = session.compute(plan)
        except QuestionError as error:
            st.html(f'<div class="plan-result muted" role="status">{text.html(said(error))}</div>')
            return
        is_changed = result.plan != own
        _show_result(result, key, with_series=is_changed or not turn.citations)
        with st.container(horizontal=True, vertical_alignment="center"):
            rows = rows_behind(result)
            are_shown = st.toggle(_("Show the rows ({count:,})", count=len(rows)), key=f"{key}_rows")
            st.download_button(
                _("Download the rows"),
                lambda: as_csv(result),
                file_name="glassrag-rows.csv",
                mime="text/csv",
                key=f"{key}_download",
                icon=":material/download:",
                type="tertiary",
                on_click="ignore",
            )
            if is_changed or not turn.citations:
                edited = [*plans[:number], result.plan.model_dump(exclude_defaults=True), *plans[number + 1 :]]
                st.button(
                    _("Use as the answer"),
                    key=f"{key}_use",
                    type="primary",
                    on_click=_use,
                    args=(session, turn, edited),
                )
        if are_shown:
            _show_table(result.sheet.table.columns, rows[:_ROWS_SHOWN])
            if len(rows) > _ROWS_SHOWN:
                st.caption(_("These are the first {count:,}. The download has them all.", count=_ROWS_SHOWN))


def _show_result(result: Result, key: str, with_series: bool) -> None:
    value = text.one_line(value_of(result, language.current()), _LONGEST_VALUE)
    notes = " ".join(map(said, (reading_of(result), *caveats_of(result))))
    shown = f'<b>{text.html(value)}</b><div class="muted">{text.html(notes)}</div>'
    st.html(f'<div class="plan-result" role="status">{shown}</div>')
    if with_series and result.plan.group:
        _show_series(result, f"{key}_series")


def _show_series(result: Result, key: str) -> None:
    plan, entries = result.plan, result.entries
    if len(entries) < 2 or not plan.group:
        return
    is_over_time = result.sheet.column(plan.group).is_date and not plan.is_ranked
    drawn = entries if is_over_time else sorted(entries, key=lambda each: each.value, reverse=plan.order != "lowest")
    drawn = drawn[: 10 * MOST_RESULTS if is_over_time else _MOST_BARS]
    chart, table = st.tabs([_("Chart"), _("Table")], key=f"{key}_{language.current()}")
    with table:
        _show_table([plan.group, said(subject_of(result))], [[each.name, each.text] for each in entries[:_ROWS_SHOWN]])
    names = {
        "field": "name",
        "type": "ordinal",
        "sort": None,
        "title": None,
        "axis": {"labelOverlap": is_over_time, "labelLimit": 220},
    }
    figures = {"field": "figure", "type": "quantitative", "title": None}
    tips = [{"field": "name", "title": " "}, {"field": "shown", "title": "  "}]
    with chart:
        st.vega_lite_chart(
            {
                "data": {
                    "values": [{"name": each.name, "figure": float(each.value), "shown": each.text} for each in drawn]
                },
                "mark": {"type": "line", "point": len(drawn) < 40} if is_over_time else "bar",
                "encoding": {
                    "x": names if is_over_time else figures,
                    "y": figures if is_over_time else names,
                    "tooltip": tips,
                },
            },
            height=240 if is_over_time else 50 + 26 * len(drawn),
        )
        if len(drawn) < len(entries):
            st.caption(_("The chart shows {count:,} of {total:,}.", count=len(drawn), total=len(entries)))


def _show_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    st.html(f'<div class="written-table plan-rows" tabindex="0">{text.table(columns, rows)}</div>')
