"""Examples from the training split of WikiTableQuestions, which gives answers but no plans.

Any plan whose result is the answer counts as right. Some are right by chance, so "none of these" counts a little too.
"""

import datetime
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from pipeline.tables.computing import Result, compute
from pipeline.tables.doubts import Stop
from pipeline.tables.ranker.candidates import Filters, Head, needs_of, plan_of, with_filter
from pipeline.tables.ranker.features import Scene, scene_of
from pipeline.tables.ranker.linking import Linking
from pipeline.tables.ranker.meaning import Meaning
from pipeline.tables.ranker.parts import Part
from pipeline.tables.sheets.amounts import read_loosely
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import key_of
from training.download import Fetch
from training.files import DATA, rows_of, whole
from training.origins import origins_of
from training.tables import sheets
from training.tables.examples import Example

LIBRARY = "table-wikipedia"
_MOST_FILTER_SETS, _MOST_RIGHT = 40, 60
_HELD_OUT = 500  # questions
_LINKED = 0.45  # of a column's name to some word


def questions(work: Path, held_out: bool = False) -> list[list[str]]:
    """Each is an id, the question, its table's path and the answers. The last tables are held out."""
    found = sorted(rows_of(work / LIBRARY / "documents/training.tsv")[1:], key=lambda each: each[2])
    return [each for each in found if (each[2] >= found[-_HELD_OUT][2]) == held_out]


def download(work: Path, fetch: Fetch) -> None:
    """Only the tables that the training split asks about, each named after its page."""
    (origin,) = origins_of(DATA / "tables/origins" / LIBRARY)
    for path in dict.fromkeys(each[2] for held_out in (False, True) for each in questions(work, held_out)):
        if not (folder := work / LIBRARY / path).exists():
            page = json.loads(
                fetch(origin["repo"], origin["commit"], path.replace(".csv", ".json").replace("csv", "page"))
            )
            table = fetch(origin["repo"], origin["commit"], path.replace(".csv", ".tsv")).decode()
            with whole(folder / (re.sub(r"\W+", "-", page["title"].lower())[:80] + ".tsv")) as draft:
                draft.write_text(table.replace("\\n", " ").replace("\\p", "|").replace('"', "”"), encoding="utf-8")


@lru_cache(1)
def sheets_at(work: Path, path: str) -> list[Sheet]:
    return sheets.sheets_in(next((work / LIBRARY / path).glob("*.tsv")))


def examples(work: Path, meaning: Meaning, share: slice) -> Iterator[Example]:
    for path, asked in groupby(questions(work)[share], lambda each: each[2]):
        found = sheets_at(work, path)
        for _, question, _, answer in asked if len(found) == 1 else ():
            scene = scene_of(Linking(question, found[0], meaning), None, datetime.date(2014, 6, 1))
            wanted = frozenset(map(_told, answer.split("|")))
            right = list(_right(scene, wanted))
            is_easily_hit = any(isinstance(each, Decimal) and each < 10 for each in wanted)
            if not right:
                yield Example("wikipedia, no plan", scene)
            elif len(right) <= _MOST_RIGHT:
                yield Example("wikipedia", scene, right, none=0.2 if is_easily_hit else 0.03)


@lru_cache(maxsize=100_000)
def _told(text: str) -> Decimal | str:
    return amount.value if (amount := read_loosely(text)) else key_of(text)


def _right(scene: Scene, wanted: frozenset[Decimal | str]) -> Iterator[tuple[Filters, Head]]:
    sheet, by_role = scene.sheet, {each.key: each for each in scene.parts if not each.conditions}
    holding = [each for each in scene.columns if all(any(_gives(cell, one) for cell in each.cells) for one in wanted)]
    holding = [each for each in holding if ("show", each.name) in by_role]
    selectors = [
        (),
        *(
            (each,)
            for each in by_role.values()
            if each.role in ("highest", "lowest", "first", "last", "next", "previous")
        ),
    ]
    figures = list(_figure_heads(scene, holding, wanted))
    for same in _filters_by_rows(scene):
        for head in selectors if holding else ():
            if (result := _result(same[0], head, sheet)) and len(result.entries) <= 3 * len(wanted):
                for column in holding:
                    cells = {column.cells[each.rows[0]] for each in result.entries}
                    if len(cells) == len(wanted) and all(any(_gives(cell, one) for cell in cells) for one in wanted):
                        is_given = column in sheet.labels or any(each.column is column for each in head)
                        shown = [(*head, by_role["show", column.name])] * all(
                            each.column is not column for each in head
                        )
                        bare = [head or (by_role["list", None],)] * is_given
                        yield from ((filters, each) for filters in same for each in (*shown, *bare))
        for head in figures:
            if result := _result(same[0], head, sheet):
                given = [result.compared] if result.compared else result.entries
                if {_told(each.name) if result.plan.group else each.value for each in given} == wanted:
                    yield from ((filters, head) for filters in same)


def _gives(cell: str, wanted: Decimal | str) -> bool:
    told = _told(cell)
    return told == wanted or (isinstance(told, str) and isinstance(wanted, str) and len(wanted) > 4 and wanted in told)


def _figure_heads(scene: Scene, holding: list, wanted: frozenset[Decimal | str]) -> Iterator[Head]:
    linked = {each for each in scene.columns if _is_linked(scene, each)}

    def of(*roles: str, among: set | list = linked) -> list[Part]:
        return [each for each in scene.parts if each.role in roles and (each.column is None or each.column in among)]

    if len(wanted) == 1 and isinstance(next(iter(wanted)), Decimal):
        yield from ((each,) for each in of("count", "distinct", "sum", "average"))
        compared = [
            each
            for each in of("count", "show", "highest")
            if not each.column or each.column.is_numeric or each.column.is_years
        ]
        yield from ((each, *of("difference")) for each in compared)
    for group in (each for each in of("group", among=holding) if each.column and each.column.variety < 0.9):
        yield from (
            (each, group, end)
            for each in of("count", "sum")
            if each.column is not group.column
            for end in of("most", "least")
        )


def _is_linked(scene: Scene, column: object) -> bool:
    links = scene.arrays["links"][scene.columns.index(column)]  # type: ignore[arg-type]
    return bool(links[:, :6].max() >= _LINKED)


def _filters_by_rows(scene: Scene) -> list[list[Filters]]:
    """Up to two filters that the question's words back, in groups that give the same results."""

    def backing(part: Part) -> float:
        evidence, is_linked = part.evidence, _is_linked(scene, part.column)
        if "by meaning" in evidence or "by sound" in evidence:
            return evidence["likeness"] - 0.45
        own = (
            evidence.get("covered", 0)
            + evidence.get("period", 0)
            + 0.3 * evidence.get("in range", 0)
            - evidence.get("inside", 0)
        )
        return (own + 0.4 * is_linked - 0.1 - 0.3 * (part.role != "=") + 0.15 * (part.role in "<>")) * (
            is_linked or "like a row" not in evidence
        )

    parts = [
        each for each in scene.parts if each.conditions and each.role != "within" and each.rows and backing(each) > 0
    ]
    nothing = Filters((), (1 << len(scene.sheet.passages)) - 1)
    single = [each for part in sorted(parts, key=backing, reverse=True)[:16] if (each := with_filter(nothing, part))]
    double = [both for n, each in enumerate(single) for one in single[:n] if (both := with_filter(one, *each.parts))]
    found: dict[tuple[int, bool], list[Filters]] = {}
    for each in (nothing, *single, *(each for each in double if all(part.span for part in each.parts))):
        if each.rows:
            found.setdefault((each.rows, each.has_sides), []).append(each)
    return [each[:4] for each in found.values()][:_MOST_FILTER_SETS]


def _result(filters: Filters, head: Head, sheet: Sheet) -> Result | None:
    needs_sides, needs_filter, _ = needs_of(head)
    is_idle = filters.rows.bit_count() == 1 and any(each.role not in ("next", "previous", "count") for each in head)
    if (needs_sides and not filters.has_sides) or (needs_filter and not filters.groups) or is_idle:
        return None
    plan = plan_of(filters, head, sheet)
    try:
        return compute(plan.model_copy(update={"limit": 1}) if plan.order and not plan.compare else plan, sheet)
    except Stop:
        return None
