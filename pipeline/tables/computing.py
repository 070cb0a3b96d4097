"""Carries out a plan, and says what was computed from how many rows."""

import statistics
from dataclasses import dataclass, replace
from decimal import Decimal

from pipeline.answers.summaries.selection import spread
from pipeline.language.scripts import is_korean
from pipeline.language.words import content_stems
from pipeline.library.records import Table
from pipeline.records import Answer, Citation
from pipeline.tables import vocabulary
from pipeline.tables.amounts import BLANK, show_amount
from pipeline.tables.planning import Plan
from pipeline.tables.refusal import Refusal
from pipeline.tables.sheet import Column

MOST_CITED = 3
MOST_GROUPS = 25
_NAMES = {
    "sum": ("total", "합계"),
    "average": ("average", "평균"),
    "median": ("median", "중앙값"),
    "highest": ("highest", "최댓값"),
    "lowest": ("lowest", "최솟값"),
}

Bilingual = tuple[str, str]


@dataclass(frozen=True)
class Figure:
    """`rows` are those that it comes from: all that were used, or only the highest or lowest."""

    value: Decimal
    text: str
    rows: list[int]


def compute(plan: Plan, question: str) -> Answer:
    rows, korean = plan.rows, is_korean(question)
    if plan.group:
        result, cited = _by_group(plan, rows)
    else:
        figure = _figure(plan, rows)
        result, cited = _statement(plan, figure, rows), figure.rows
    passages = [plan.sheet.passages[row] for row in spread(cited or range(len(plan.sheet.passages)), MOST_CITED)]
    marks = " ".join(f"[{number}]" for number in range(1, len(passages) + 1))
    sentences = [
        result,
        *_by_totals(plan, rows),
        *_by_person(plan, rows, question),
        _basis(plan, rows),
        *_caveats(plan, rows),
    ]
    return Answer(
        response=f"{' '.join(sentence[korean] for sentence in sentences)} {marks}",
        citations=[Citation(source=p["source"], location=p["location"], quote=p["text"], passage=p) for p in passages],
    )


def title_of(table: Table) -> str:
    return table.document if table.key.lower() in ("", "table 1", "sheet1") else f"{table.document} ({table.key})"


def _figure(plan: Plan, rows: list[int]) -> Figure:
    if plan.operation == "count":
        count = len(_grouped(plan.column, rows)) if plan.column else len(rows)
        return Figure(Decimal(count), f"{count:,}", rows)
    assert plan.column
    amounts = plan.column.amounts(rows)
    if not amounts:
        raise Refusal(
            f"no matching row has a number in {plan.column.name}", f"해당하는 행에 {plan.column.name} 값이 없습니다"
        )
    _check_units(plan, list(amounts))
    values = [amount.value for amount in amounts.values()]
    if plan.operation in ("highest", "lowest"):
        value = max(values) if plan.operation == "highest" else min(values)
        holding = [row for row, amount in amounts.items() if amount.value == value]
        return Figure(value, plan.column.cells[holding[0]], holding)
    places = max(-int(value.as_tuple().exponent) for value in values)
    if plan.operation == "median":
        value = statistics.median(values)
    else:
        value = sum(values, Decimal(0)) / (len(values) if plan.operation == "average" else 1)
    shown = value.quantize(Decimal(1).scaleb(-max(2, places)), "ROUND_HALF_UP") if abs(value) < 10**15 else value
    like = max(amounts.values(), key=lambda amount: bool(amount.unit))
    return Figure(value, show_amount(shown, like, max(0, places)), list(amounts))


def _check_units(plan: Plan, rows: list[int]) -> None:
    """A column of its own may give each row's currency or unit."""
    assert plan.column
    names = vocabulary.CURRENCY_COLUMN.search if plan.column.is_money else vocabulary.UNIT_COLUMN.fullmatch
    for column in (each for each in plan.sheet.columns if names(each.name) and not each.is_numeric):
        if len(units := list(_grouped(column, rows))) > 1:
            listed = ", ".join(units[:4])
            raise Refusal(
                f"the rows differ in {column.name} ({listed})", f"행마다 {column.name} 값이 다릅니다({listed})"
            )


def _grouped(column: Column, rows: list[int]) -> dict[str, list[int]]:
    """By value, as it is first spelled. Blank cells form no group."""
    spelled: dict[str, str] = {}
    groups: dict[str, list[int]] = {}
    for row in rows:
        cell = column.cells[row]
        if not BLANK.fullmatch(cell):
            groups.setdefault(spelled.setdefault(cell.casefold(), cell), []).append(row)
    return groups


def _subject(plan: Plan) -> Bilingual:
    if plan.operation != "count":
        assert plan.column
        english, korean = _NAMES[plan.operation]
        english = "sum of" if english == "total" and "total" in plan.column.name.lower() else english
        return f"{english} {plan.column.name}", f"{plan.column.name} {korean}"
    if plan.column:
        return f"number of different {plan.column.name} values", f"서로 다른 {plan.column.name} 수"
    return "number of rows", "행 수"


def _statement(plan: Plan, figure: Figure, rows: list[int]) -> Bilingual:
    english, korean = _subject(plan)
    if plan.operation == "count" and figure.value == len(rows):
        return f"The count is {figure.text}.", f"모두 {figure.text}건입니다."
    if plan.column and len(rows) == 1 and plan.operation != "count":
        cell = plan.column.cells[rows[0]]
        return f"{plan.column.name} is {cell}.", f"{plan.column.name}: {cell}."
    if plan.operation not in ("highest", "lowest"):
        return f"The {english} is {figure.text}.", f"{korean}: {figure.text}."
    first = plan.sheet.passages
    shown = "; ".join(
        f"{plan.label.name}: {plan.label.cells[row]}" if plan.label else first[row]["text"].rpartition("\n")[2][:200]
        for row in figure.rows[:MOST_CITED]
    )
    count = len(figure.rows)
    return (
        f"The {english} is {figure.text}, in {f'{count:,} rows' if count > 1 else 'one row'} ({shown}).",
        f"{korean}: {figure.text}, {count:,}개 행({shown}).",
    )


def _by_group(plan: Plan, rows: list[int]) -> tuple[Bilingual, list[int]]:
    assert plan.group
    if plan.group.is_date and any(date[2] for date in plan.group.dates(rows).values()) and len(rows) > MOST_GROUPS:
        raise Refusal("rows are not grouped by date", "날짜별로 묶어 계산하지는 않습니다")
    if plan.column and plan.operation != "count":
        rows = list(plan.column.amounts(rows))
        if plan.pick:  # groups are compared, so they must share a unit
            _check_units(plan, rows)
    figures = {name: _figure(plan, members) for name, members in _grouped(plan.group, rows).items()}
    if not figures:
        raise Refusal("no row matches", "해당하는 행이 없습니다")
    english, korean = _subject(plan)
    group = plan.group.name
    if plan.pick:
        best = (max if plan.pick == "highest" else min)(figure.value for figure in figures.values())
        figures = {name: figure for name, figure in figures.items() if figure.value == best}
        english, korean = f"{plan.pick} {english}", f"{korean} {_NAMES[plan.pick][1]}"
    if len(figures) > MOST_GROUPS:
        raise Refusal(f"{group} has {len(figures):,} values, too many to list", f"{group} 값이 너무 많습니다")
    listed = "; ".join(f"{name}: {figure.text}" for name, figure in figures.items())
    cited = [row for figure in figures.values() for row in figure.rows]
    return (f"The {english} by {group}: {listed}.", f"{group}별 {korean}: {listed}."), cited


def _by_totals(plan: Plan, rows: list[int]) -> list[Bilingual]:
    """ "Which region has the highest sales?" may ask for a row or for a total, so both are given."""
    if not (plan.label and plan.column) or plan.label.is_date or not vocabulary.ADDS_UP.search(plan.column.name):
        return []
    if all(len(members) == 1 for members in _grouped(plan.label, rows).values()):
        return []
    return [_by_group(replace(plan, operation="sum", group=plan.label, pick=plan.operation), rows)[0]]


def _by_person(plan: Plan, rows: list[int], question: str) -> list[Bilingual]:
    """A name in two rows may be one person or two, so a count of people gives both figures."""
    counts_people = "몇 명" in question or content_stems(question) & vocabulary.PEOPLE
    column = next((each for each in plan.sheet.columns if vocabulary.PERSON.search(each.name)), None)
    if (
        not (counts_people and column)
        or plan.column
        or plan.group
        or (names := len(_grouped(column, rows))) == len(rows)
    ):
        return []
    return [(f"Those rows have {names:,} different {column.name} values.", f"서로 다른 {column.name} 수: {names:,}.")]


def _basis(plan: Plan, rows: list[int]) -> Bilingual:
    title, size = title_of(plan.sheet.table), len(plan.sheet.passages)
    if not plan.conditions:
        return f"Computed from all {size:,} rows of {title}.", f"{title}의 전체 {size:,}개 행으로 계산했습니다."
    have = "has" if len(rows) == 1 else "have"
    where = ", ".join(condition.text for condition in plan.conditions)
    return (
        f"Computed from all {size:,} rows of {title}, of which {len(rows):,} {have} {where}.",
        f"{title}의 전체 {size:,}개 행 중 조건({where})에 맞는 {len(rows):,}개 행으로 계산했습니다.",
    )


def _caveats(plan: Plan, rows: list[int]) -> list[Bilingual]:
    caveats = []
    if left_out := plan.sheet.left_out:
        caveats.append((f"Total or note rows left out: {left_out:,}.", f"합계·비고 행 {left_out:,}개는 뺐습니다."))
    if plan.column and plan.operation != "count" and (empty := len(rows) - len(plan.column.amounts(rows))):
        name = plan.column.name
        caveats.append(
            (f"Rows with no number in {name} left out: {empty:,}.", f"{name} 값이 없는 {empty:,}개 행은 뺐습니다.")
        )
    if near := ", ".join(f"“{cell}”" for condition in plan.conditions for cell in condition.near):
        caveats.append((f"Taken as other values: {near}.", f"다른 값으로 본 것: {near}."))
    return caveats
