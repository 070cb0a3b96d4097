"""Lists the plans that the likeliest parts make. A plan is a set of filters with a head, which says what to give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from operator import and_
from typing import Any

from pipeline.tables.plan import MOST_RESULTS, Condition, Plan
from pipeline.tables.ranker.parts import FILTER_ROLES, SPANS, Part
from pipeline.tables.sheets.sheet import Sheet

Head = tuple[Part, ...]

FILTER_SETS, HEADS = 16, 24  # each of the one is tried with each of the other
_MOST_FILTERS, _MOST_AT_ONCE = 12, 4
_TRIED = {"show": 5, "highest": 2, "lowest": 2, "sum": 3, "average": 2, "group": 3, "limit": 2}  # else one a role
_OPERATIONS = {"distinct": "count", "share of": "share"}
_OPERATIONS |= {each: each for each in ("count", "share", "sum", "average", "median")}
_ORDERS = {"most": "highest", "least": "lowest"} | {each: each for each in ("highest", "lowest", "first", "last")}


@dataclass(frozen=True)
class Filters:
    """Those in one group are alternatives, as "North" and "South" are. All the groups must hold."""

    groups: tuple[tuple[Part, ...], ...]
    rows: int

    @property
    def parts(self) -> list[Part]:
        return [part for group in self.groups for part in group]

    @property
    def has_sides(self) -> bool:
        return any(len(each) == 2 and each[0].role != "within" for each in self.groups)

    @property
    def has_a_whole(self) -> bool:
        return any(each[0].role == "within" for each in self.groups)


def shortlist(likely: Mapping[Part, float], sheet: Sheet) -> tuple[list[Filters], list[Head]]:
    """The sets of filters and the heads whose parts have the highest log-odds in sum."""

    def unlikely(parts: Sequence[Part]) -> float:
        return -sum(map(likely.__getitem__, parts))

    ranked = sorted(likely, key=likely.__getitem__, reverse=True)
    nothing, found = Filters((), (1 << len(sheet.passages)) - 1), list[Filters]()
    for part in [each for each in ranked if each.role in FILTER_ROLES][:_MOST_FILTERS]:
        found += [more for each in (nothing, *found) if (more := with_filter(each, part))]
        found = sorted(found, key=lambda each: unlikely(each.parts))[: FILTER_SETS - 1]
    return [nothing, *found], sorted(_heads(ranked), key=unlikely)[:HEADS]


def with_filter(filters: Filters, part: Part) -> Filters | None:
    parts = filters.parts
    if len(parts) == _MOST_AT_ONCE or any(_clash(part, each) for each in parts):
        return None
    joined = next((each for each in filters.groups if all(_are_alternatives(part, other) for other in each)), None)
    if not joined:
        return Filters((*filters.groups, (part,)), filters.rows & part.rows)
    group = tuple(sorted((*joined, part), key=lambda each: each.span or (0, 0)))
    groups = tuple(group if each is joined else each for each in filters.groups)
    return Filters(groups, reduce(and_, (sum(each.rows for each in group) for group in groups)))


def _clash(one: Part, other: Part) -> bool:
    if one.span and other.span:
        return one.span[0] < other.span[1] and other.span[0] < one.span[1]
    return one.column is other.column and (one.rows & other.rows) in (0, one.rows, other.rows)


def _are_alternatives(one: Part, other: Part) -> bool:
    is_choice = one.role == other.role in ("=", "within") and len(one.conditions) == len(other.conditions) == 1
    return is_choice and one.column is other.column and not one.rows & other.rows


def _heads(ranked: Sequence[Part]) -> list[Head]:
    best: dict[str, list[Head]] = {}
    for part in ranked:
        if len(tried := best.setdefault(part.role, [])) < _TRIED.get(part.role, 1):
            tried.append((part,))

    def of(*roles: str) -> list[Head]:
        return [head for role in roles for head in best.get(role, [])]

    shown, limits, comparisons = of("show"), [(), *of("limit")], of("difference", "ratio")
    amounts = [each for each in shown if each[0].column and (each[0].column.is_numeric or each[0].column.is_date)]
    figures, ends = of(*_OPERATIONS), _joined(of("most", "least"), limits)
    return [
        *of("list"),
        *shown,
        *_sets(shown[:4], 2),
        *_sets(shown[:4], 3),
        *_joined(of("highest", "lowest", "first", "last"), [(), *shown[:4]], limits),
        *_joined(of("next", "previous"), [(), *shown]),
        *_joined([*amounts, *_sets(amounts[:3], 2), *of("count", "sum", "average"), *_sets(of("sum"), 2)], comparisons),
        *_joined(of("highest"), of("difference")),
        *figures,
        *_joined(figures, of("group", *SPANS), [(), *ends]),
        *_joined(of("sum", "average"), of("most", "least"), of("limit")),
    ]


def _joined(*choices: Sequence[Head]) -> list[Head]:
    """A column has one role in a plan."""
    joined = (sum(each, ()) for each in product(*choices))
    return [each for each in joined if len({part.column or part for part in each}) == len(each)]


def _sets(single: Sequence[Head], size: int) -> Iterator[Head]:
    return (sum(each, ()) for each in combinations(single, size))


def needs_of(head: Head) -> tuple[bool, bool, bool]:
    """Whether it needs two sides, needs a filter, and can have a whole."""
    roles = {part.role for part in head}
    is_compared = len(head) == 2 and bool(roles & {"difference", "ratio"}) and "highest" not in roles
    is_share = bool(roles & {"share", "share of"})
    return is_compared, bool(roles & {"next", "previous"}) or (is_share and len(head) == 1), is_share


def plan_of(filters: Filters, head: Head, sheet: Sheet) -> Plan:
    fields: dict[str, Any] = {"columns": [], "where": [], "within": []}
    for group in filters.groups:
        fields["within" if group[0].role == "within" else "where"] += _conditions(group)
    for part in head:
        if part.role in ("group", *SPANS) and part.column:
            fields |= {"group": part.column.name, "per": part.role if part.role in SPANS else None}
        elif part.column:
            fields["columns"].append(part.column.name)
        if part.role in _ORDERS:
            is_between_two = filters.has_sides and part.role not in ("first", "last")  # so that both are shown
            fields |= {"order": _ORDERS[part.role], "limit": None if is_between_two else 1}
        elif part.role in _OPERATIONS:
            fields["operation"] = _OPERATIONS[part.role]
        elif part.role in ("next", "previous"):
            fields["step"] = 1 if part.role == "next" else -1
        elif part.role in ("difference", "ratio"):
            fields |= {"compare": part.role, "limit": None}
        elif part.number:
            fields["limit"] = part.number
    return Plan(table=sheet.table.id, **fields)


def _conditions(group: Sequence[Part]) -> Sequence[Condition]:
    if len(group) == 1:
        return group[0].conditions
    conditions = [part.conditions[0] for part in group]
    relation = "contains" if any(each.relation == "contains" for each in conditions) else "="
    values = [value for each in conditions for value in each.values][:MOST_RESULTS]
    return [conditions[0].model_copy(update={"relation": relation, "values": values})]
