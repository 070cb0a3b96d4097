"""A table's plan as controls. Each starts at the plan's own value, and one that would mean nothing is not drawn."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from pipeline.chats.records import Values
from pipeline.notes import Note, note
from pipeline.records import Scope
from pipeline.session import Session
from pipeline.tables import loading
from pipeline.tables.plan import MOST_RESULTS, Condition, Plan
from pipeline.tables.sheets.sheet import Sheet, title_of
from pipeline.ui.language import _, current, said

_MOST_FILTERS, _MOST_OPTIONS = 12, 300
_NOTHING = "–"
_OPERATIONS = {
    "show": note("Cells or rows"),
    "count": note("Count"),
    "sum": note("Sum"),
    "average": note("Average"),
    "median": note("Median"),
    "share": note("Percentage"),
}
_COMPARING = (">", ">=", "<", "<=")
_RELATIONS: dict[str, Note | str] = {
    "=": note("is"),
    "!=": note("is not"),
    "contains": note("contains"),
    ">": ">",
    ">=": "≥",
    "<": "<",
    "<=": "≤",
}
_TO_A_COLUMN: dict[str, Note | str] = {"> other": note("> column"), "< other": note("< column")}
_SPANS = {"": note("Each date"), "month": note("Month"), "quarter": note("Quarter"), "year": note("Year")}
_ORDERS: dict[str, Note | str] = {
    "": _NOTHING,
    "highest": note("Highest first"),
    "lowest": note("Lowest first"),
    "first": note("From the top"),
    "last": note("From the end"),
}
_STEPS = {0: note("Those that match"), 1: note("The one after"), -1: note("The one before")}
_COMPARISONS: dict[str, Note | str] = {"": _NOTHING, "difference": note("Difference"), "ratio": note("Ratio")}


def ask_for_plan(session: Session, own: Plan, scope: Scope | None, key: str) -> Values | None:
    """None where the plan's table is gone."""
    tables = {each.id: each for each in session.library.tables(scope)}
    if own.table not in tables:
        return None
    number = _choose(_("Table"), {each.id: title_of(each) for each in tables.values()}, own.table, f"{key}_table")
    sheet = loading.whole(session.library, tables[number])
    own = own if number == own.table else Plan(table=number, operation="count")
    form = _Form(sheet, own, f"{key}_{number}")
    with st.container(horizontal=True):
        plan = {"table": number} | form.measure()
    plan |= form.filters(f"{key}_filters", is_share=plan["operation"] == "share")
    with st.container(horizontal=True):
        return plan | form.arrangement(plan["operation"])


def _choose(label: str, names: Mapping[Any, Note | str], own: Any, key: str, **looks: Any) -> Any:
    options, shown = list(names), {option: said(name) for option, name in names.items()}
    start = options.index(own) if own in options else 0
    return st.selectbox(label, options, start, shown.__getitem__, key=f"{key}_{current()}", **looks)


class _Form:
    def __init__(self, sheet: Sheet, own: Plan, key: str) -> None:
        self._sheet, self._own, self._key = sheet, own, key
        self._names = {name: name for name in sheet.table.columns}

    def measure(self) -> Values:
        operation = _choose(_("Give"), _OPERATIONS, self._own.operation, f"{self._key}_operation", width=160)
        is_of_amounts = operation not in ("show", "count")
        options = [each.name for each in (self._sheet.measures if is_of_amounts else self._sheet.columns)]
        chosen = [each for each in self._own.columns if each in options]
        if operation != self._own.operation and operation != "show":
            chosen = [] if operation in ("count", "share") else (chosen or options[-1:])[:1]
        columns = st.multiselect(
            _("Different values of") if operation == "count" else _("Columns"),
            options,
            chosen,
            key=f"{self._key}_columns_{operation}",
            placeholder=_("Rows"),
            select_all=False,
        )
        return {"operation": operation, "columns": columns}

    def filters(self, key: str, is_share: bool) -> Values:
        """The list is kept under `key`. A removed filter leaves a gap, so that the others keep their controls."""
        own: list[Condition | None] = [*self._own.where, *self._own.within]
        listed = st.session_state.setdefault(key, {}).setdefault(self._key, own)
        found: Values = {"where": [], "within": []}
        for number, start in enumerate(listed):
            if start is None:
                continue
            row_key = f"{self._key}_filter_{number}"
            with st.container(key=f"filter_{row_key}", horizontal=True, vertical_alignment="center", gap="xsmall"):
                condition = self._filter(start, row_key)
                is_whole = is_share and st.checkbox(
                    _("Whole"),
                    start in self._own.within,
                    key=f"{row_key}_whole",
                    help=_("The share is taken of the rows that meet this filter."),
                )
                st.button(
                    ":material/close:",
                    key=f"{row_key}_remove",
                    help=_("Remove this filter"),
                    type="tertiary",
                    on_click=listed.__setitem__,
                    args=(number, None),
                )
            found["within" if is_whole else "where"] += [condition] * bool(
                condition.get("values") or "other" in condition
            )
        st.button(
            _("Add a filter"),
            key=f"{self._key}_add",
            icon=":material/add:",
            type="tertiary",
            size="small",
            disabled=sum(map(bool, listed)) >= _MOST_FILTERS,
            on_click=listed.append,
            args=(Condition(column=self._sheet.table.columns[0]),),
        )
        return found

    def _filter(self, start: Condition, key: str) -> Values:
        bare: Any = {"label_visibility": "collapsed"}
        name = _choose(_("Filter by"), self._names, start.column, f"{key}_column", width=150, **bare)
        column, own = self._sheet.column(name), f"{start.relation} other" if start.other else start.relation
        is_ordered = column.is_numeric or column.is_date
        offered = [*_COMPARING, *_TO_A_COLUMN] if is_ordered else ["contains"]
        relations = {each: (_RELATIONS | _TO_A_COLUMN).get(each, each) for each in ("=", "!=", *offered, own)}
        relation = _choose(_("Relation"), relations, own, f"{key}_relation_{is_ordered}", width=110, **bare)
        if relation.endswith("other"):
            other = _choose(_("Other column"), self._names, start.other, f"{key}_other", **bare)
            return {"column": name, "relation": relation.split()[0], "other": other}
        chosen = start.values if name == start.column else []
        known = [] if column.is_measure else list(column.values.values())[:_MOST_OPTIONS]
        blank = _("(blank)")
        values = st.multiselect(
            _("Values"),
            list(dict.fromkeys([*chosen, *known, *[""] * ("" in column.groups)])),
            chosen,
            lambda value: value or blank,
            key=f"{key}_values_{name}",
            placeholder=_("Such as 2024-03") if column.is_date else _("Choose or type"),
            accept_new_options=True,
            max_selections=MOST_RESULTS,
            select_all=False,
            **bare,
        )
        return {"column": name, "relation": relation, "values": values}

    def arrangement(self, operation: str) -> Values:
        own, key, narrow = self._own, self._key, {"width": 150}
        found: Values = {}
        if operation == "show":
            found["step"] = _choose(_("Rows"), _STEPS, own.step, f"{key}_step", **narrow)
        else:
            found["group"] = _choose(_("Group by"), {"": _NOTHING} | self._names, own.group, f"{key}_group", **narrow)
        if found.get("group") and (column := self._sheet.column(found["group"])).is_date and not column.is_years:
            found["per"] = _choose(_("Per"), _SPANS, own.per, f"{key}_per", **narrow)
        found["order"] = _choose(_("Order"), _ORDERS, own.order, f"{key}_order", **narrow)
        if found["order"] or own.limit:
            found["limit"] = st.number_input(
                _("How many"), 1, MOST_RESULTS, own.limit, key=f"{key}_limit", placeholder=_("All"), width=110
            )
        if not found.get("group"):
            found["compare"] = _choose(_("Compare as"), _COMPARISONS, own.compare, f"{key}_compare", **narrow)
        return {name: value for name, value in found.items() if value}
