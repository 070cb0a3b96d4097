"""The parts that a plan for a question could be built from: each a role for a column, or a filter."""

import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise, permutations, product

import numpy as np

from pipeline.language.quantities import Quantity, quantities
from pipeline.tables.computing import Result
from pipeline.tables.doubts import Doubt, NotInTable, Stop
from pipeline.tables.plan import MOST_RESULTS, Condition, Plan, Relation
from pipeline.tables.ranker.linking import Link, Linking
from pipeline.tables.selecting import meeting
from pipeline.tables.sheets.amounts import read_number
from pipeline.tables.sheets.columns import NO, YES, Column
from pipeline.tables.sheets.dates import Period, periods, periods_from
from pipeline.tables.sheets.sheet import Sheet

PLAIN_ROLES = (
    *("table", "list", "count", "share", "first", "last", "next", "previous"),
    *("most", "least", "difference", "ratio"),
)
COLUMN_ROLES = ("show", "highest", "lowest", "sum", "average", "median", "share of", "distinct", "group")
SPANS = ("month", "quarter", "year")
FILTER_ROLES = ("=", "!=", ">", ">=", "<", "<=", "within", "between", "covers", "yes", "no", "blank", "filled")
ROLES = (*PLAIN_ROLES, *COLUMN_ROLES, *SPANS, "limit", *FILTER_ROLES)

Role = tuple[str, str | int | None]  # with its column's name, or a limit's number

_INEQUALITIES: tuple[Relation, ...] = (">", ">=", "<", "<=")
_SHORTENED = re.compile(r"(?i)(?<![\w.])\d[\d,.]*[kmb]\b")
_BARE_SCALE = re.compile(r"\b(?:[십백천]?[만억]|[백천])(?= ?원)")
_COUNTED = re.compile(r"\b[가-힣]{1,2}(?= [개곳명건가번])")
_SCALE = re.compile(r"(?i)thousand|million|billion|(?:천|백만|만|억)(?= ?원)")
_FEW_GROUPS = 31
_MOST_COMPARED, _MOST_BOUNDED = 3, 8  # columns
_MOST_NUMBERS = 4
_LONGEST_GAP = 10  # characters


@dataclass(frozen=True, eq=False)
class Part:
    """`span` is where the question says it. A filter has `conditions`, and in `rows` a bit for each row kept."""

    role: str
    column: Column | None = None
    conditions: tuple[Condition, ...] = ()
    span: tuple[int, int] | None = None
    evidence: dict[str, float] = field(default_factory=dict)
    second: Column | None = None
    number: int | None = None
    rows: int = 0

    @property
    def key(self) -> Role:
        return self.role, self.column.name if self.column else self.number


@dataclass(frozen=True)
class Earlier:
    """The plan that a question may follow up, and the conditions that pick out what its answer named."""

    plan: Plan
    answer: tuple[Condition, ...] = ()
    is_leaned_on: bool = False  # the question seems not to stand alone

    @classmethod
    def of(cls, result: Result) -> "Earlier":
        plan, label, entries = result.plan, result.sheet.labels[0], result.entries
        if len(entries) != 1 or not (plan.order or plan.step) or plan.per:
            return cls(plan)
        if plan.group:
            return cls(plan, (Condition(column=plan.group, values=[entries[0].name]),))
        is_named = plan.operation == "show" and label.names_rows
        return cls(plan, (Condition(column=label.name, values=[label.cells[entries[0].rows[0]]]),) * is_named)


def parts_of(question: Linking, columns: Sequence[Column], earlier: Earlier | None, today: datetime.date) -> list[Part]:
    """`columns` are those that could be meant, the likeliest first."""
    numbers = _numbers(question.text)
    limits = [each for each in numbers if each.value in range(2, MOST_RESULTS + 1)]
    kept = roles_of(earlier.plan) if earlier else []
    unsaid = {2, *(number for role, number in kept if isinstance(number, int))}  # "the second highest"
    roles = [
        *map(Part, PLAIN_ROLES),
        *(Part(role, column) for column in columns for role in _roles_for(column)),
        *(Part("limit", number=int(each.value), span=(each.start, each.end)) for each in limits),
        *(Part("limit", number=number, evidence={"unsaid": 1}) for number in unsaid),
    ]
    filters = [
        *(part for link in question.links for part in _of_a_link(link, question.sheet, columns)),
        *(part for number in numbers for part in _of_a_number(number, question.sheet, columns)),
        *_of_periods(question.text, question.sheet, today),
        *_of_columns(columns),
        *(_of_the_earlier(earlier, question.sheet) if earlier else ()),
    ]
    filters += _between(filters)
    kept += [("table", None)] * bool(earlier)
    roles = [replace(each, evidence=each.evidence | {"earlier": 1}) if each.key in kept else each for each in roles]
    return [*roles, *_with_rows(filters, question.sheet)]


def roles_of(plan: Plan) -> list[Role]:
    """Of all but its filters."""
    named = {"count": "distinct", "share": "share of"}.get(plan.operation, plan.operation)
    roles: list[Role] = [(named, name) for name in plan.columns]
    if plan.operation == "show" and plan.is_ranked:
        roles[0] = (str(plan.order), plan.columns[0])
    elif plan.order:
        roles.append(({"highest": "most", "lowest": "least"}.get(plan.order, plan.order), None))
    roles += [(plan.operation, None)] * (plan.operation != "show" and not plan.columns)
    roles += [("next" if plan.step > 0 else "previous", None)] * abs(plan.step)
    roles += [(plan.per or "group", plan.group)] * bool(plan.group)
    roles += [("limit", plan.limit)] * ((plan.limit or 1) > 1)
    return [*roles, *([(plan.compare, None)] if plan.compare else [])] or [("list", None)]


def _roles_for(column: Column) -> Iterator[str]:
    yield "show"
    if column.is_numeric or column.is_date:
        yield from ("highest", "lowest")
    if column.is_measure:
        yield from ("sum", "average", "median", "share of")
    if not column.is_measure or len(column.values) <= _FEW_GROUPS:
        yield from ("distinct", "group")
    if column.is_date and not column.is_years:
        yield from SPANS


def _filter(role: str, column: Column, relation: Relation, values: Sequence[object], **rest: object) -> Part:
    condition = Condition(column=column.name, relation=relation, values=list(map(str, values)))
    return replace(Part(role, column, (condition,)), **rest)  # type: ignore[arg-type]


def _of_a_link(link: Link, sheet: Sheet, columns: Sequence[Column]) -> Iterator[Part]:
    column = link.column
    said = {"span": (link.start, link.end), "evidence": link.evidence | {"values": np.log(len(link.values)) / 2}}
    for role in ("=", "within") if not column.names_rows else ("=",):
        if link.contains:
            yield _filter(role, column, "contains", [link.contains], **said)
        else:
            yield _filter(role, column, "=", link.values, **said)
    if len(link.values) <= MOST_RESULTS:
        others = _filter("!=", column, "!=", link.values, **said)
        yield others
        if link.evidence.get("covered", 0) > 0.4:
            yield from _like_a_row(others, sheet, [each for each in columns if each is not column][:2])


def _like_a_row(others: Part, sheet: Sheet, columns: Sequence[Column]) -> Iterator[Part]:
    """ "More than Japan" and "the same job as Jim" take their value from the row that is named."""
    rows = np.flatnonzero(~meeting(sheet, others.conditions[0]))
    for column in columns if len(rows) == 1 else ():
        with suppress(Stop):
            amount = column.numbers[rows[0]] if column.is_measure else None
            value = f"{amount.value:f}" if amount else column.cells[rows[0]]
            for relation in ("=", ">", "<") if amount or column.is_date else ("=",):
                conditions = (Condition(column=column.name, relation=relation, values=[value]), *others.conditions)
                yield Part(relation, column, conditions, others.span, others.evidence | {"like a row": 1})


def _numbers(text: str) -> list[Quantity]:
    """With the spellings that in prose are too often something else: "50k", "백만 원" and "세 곳"."""
    found = quantities(text)
    for short in _SHORTENED.finditer(text):
        found += [Quantity(value, "", *short.span())] if (value := read_number(f"${short[0]}")) else []
    for pattern, whole in ((_BARE_SCALE, "1{}"), (_COUNTED, "{} 원")):
        found += [
            Quantity(n.value, "", *each.span())
            for each in pattern.finditer(text)
            for n in quantities(whole.format(each[0]))
        ]
    return found[:_MOST_NUMBERS]


def _of_a_number(number: Quantity, sheet: Sheet, columns: Sequence[Column]) -> Iterator[Part]:
    span, is_month = (number.start, number.end), number.unit == "month of the year"
    for column in (each for each in columns if each.holds_ranges):
        yield _filter("covers", column, "=", [f"{number.value:f}"], span=span, evidence={"number": 1})
    numeric = [each for each in columns if each.is_measure or (each.is_numeric and each.variety < 1)]
    for column in numeric[:_MOST_BOUNDED]:
        with suppress(Stop):
            value, known = _on_the_scale_of(column, number), column.scale[~np.isnan(column.scale)]
            evidence = {
                "number": 1,
                "month": is_month,
                "in range": known.min(initial=np.inf) <= float(value) <= known.max(initial=-np.inf),
                "a cell": float(value) in known,
                "same unit": number.unit in column.units,
                "other unit": bool(number.unit and column.units and number.unit not in column.units),
            }
            for relation in ("=", "!=", *_INEQUALITIES)[0 if evidence["a cell"] else 2 :]:
                if not is_month or evidence["a cell"]:
                    yield _filter(relation, column, relation, [f"{value:f}"], span=span, evidence=evidence)
    for low, high in pairwise(sheet.columns if len(sheet.passages) <= MOST_RESULTS else ()):
        with suppress(Stop):
            if low.is_measure and high.is_measure and (low.scale <= high.scale).all():
                ends: list[tuple[Column, Relation]] = [(low, "<="), (high, ">=")]
                bounds = (Condition(column=c.name, relation=r, values=[f"{number.value:f}"]) for c, r in ends)
                yield Part("covers", low, tuple(bounds), span, {"number": 1}, second=high)


def _on_the_scale_of(column: Column, number: Quantity) -> Decimal:
    """A column may count in thousands, or give percentages as fractions."""
    if (scale := _SCALE.search(column.name)) and number.value >= (size := quantities(f"1{scale[0]}")[0].value):
        return (number.value / size).normalize()
    is_fraction = number.unit == "percent" and not column.units and not (column.scale > 1).any()
    return number.value / 100 if is_fraction else number.value


def _of_periods(text: str, sheet: Sheet, today: datetime.date) -> Iterator[Part]:
    found = sorted([*periods(text), *periods_from(today, text)], key=lambda each: each.start - each.end)
    years = {each.first[0] for each in found} - {0}
    for column in [each for each in sheet.columns if each.is_date][:_MOST_BOUNDED]:
        taken: list[Period] = []
        for period in found:
            if any(each.start < period.end and period.start < each.end for each in taken):
                continue
            readings = [period.in_year(*years), period] if len(years) == 1 else [period]  # "from May to July 2024"
            if told := next((each for each in readings if _is_told_by(column, each, sheet)), None):
                taken.append(told)
                said = {"span": (told.start, told.end), "evidence": {"period": 1, "day": bool(told.first[2])}}
                yield _filter("within", column, "=", [told], **said)
                yield from (_filter(each, column, each, [told], **said) for each in ("=", "!=", *_INEQUALITIES))


def _is_told_by(column: Column, period: Period, sheet: Sheet) -> bool:
    return rows_of([Condition(column=column.name, values=[str(period)])], sheet) is not None


def _between(filters: Sequence[Part]) -> list[Part]:
    """Both ends of a range as one part, where the one is said soon after the other."""
    found = []
    for low, high in product(*([each for each in filters if each.role == role] for role in (">=", "<="))):
        if low.span and high.span and low.column is high.column and 0 <= high.span[0] - low.span[1] <= _LONGEST_GAP:
            conditions, span = (*low.conditions, *high.conditions), (low.span[0], high.span[1])
            found.append(replace(low, role="between", conditions=conditions, span=span))
    return found


def _of_columns(columns: Sequence[Column]) -> Iterator[Part]:
    """Filters for which a question need give no value: "remote", "unassigned", "out of stock", "over budget"."""
    for column in columns:
        if column.is_yes_or_no:
            for role, spellings in (("yes", YES), ("no", NO), ("within", YES)):
                if values := [each for each in column.values.values() if each.casefold() in spellings]:
                    yield _filter(role, column, "=", values)
        elif column.is_measure:
            yield from (_filter(each, column, each, [0], evidence={"zero": 1}) for each in ("=", ">", "<"))
        if "" in column.groups:
            yield from (_filter("blank", column, "=", [""]), _filter("filled", column, "!=", [""]))
    measures = [each for each in columns if each.is_measure][:_MOST_COMPARED]
    dates = [each for each in columns if each.is_date][:2]
    for relation in _INEQUALITIES[::2]:
        for own, other in (*permutations(measures, 2), *permutations(dates, 2)):
            yield Part(relation, own, (Condition(column=own.name, relation=relation, other=other.name),), second=other)
        for column in measures[:2]:
            with suppress(Stop):
                if len(known := column.scale[~np.isnan(column.scale)]):
                    mean = Decimal(f"{known.mean():.8g}")
                    yield _filter(relation, column, relation, [f"{mean:f}"], evidence={"mean": 1})


def _of_the_earlier(earlier: Earlier, sheet: Sheet) -> Iterator[Part]:
    plan = earlier.plan
    for kind, conditions in (("where", plan.where), ("within", plan.within), ("answer", earlier.answer)):
        for each in (each for each in conditions if {each.column, each.other or each.column} <= {*sheet.table.columns}):
            role = "within" if kind == "within" else each.relation.replace("contains", "=")
            evidence = {"earlier answer" if kind == "answer" else "earlier": 1.0}
            yield Part(role, sheet.column(each.column), (each,), evidence=evidence)
            if kind == "where":  # "what share of those"
                yield Part("within", sheet.column(each.column), (each,), evidence=evidence | {"as the whole": 1})


def _with_rows(filters: list[Part], sheet: Sheet) -> Iterator[Part]:
    """An unsaid filter that keeps all the rows or none cannot be meant."""
    for part in filters:
        if (rows := rows_of(part.conditions, sheet)) is not None and (
            part.span or "earlier" in part.evidence or part.second or 0 < rows.bit_count() < len(sheet.passages)
        ):
            yield replace(part, rows=rows)


def rows_of(conditions: Sequence[Condition], sheet: Sheet) -> int | None:
    """Cells that can be read in two ways count as a match, so that the plan is tried and its doubt is named."""
    try:
        met = np.all([np.ones(len(sheet.passages), bool), *(meeting(sheet, each) for each in conditions)], axis=0)
    except NotInTable:
        return None
    except Doubt:
        met = np.arange(len(sheet.passages)) % 2 == 0
    return int.from_bytes(np.packbits(met, bitorder="little").tobytes(), "little")
