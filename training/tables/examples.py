"""Turns labelled questions into examples: a scene, and the sets of its parts that are right.

Each question also gives examples whose answer is "none of these": on another table, and on its own table without a
column or the rows that it needs. These keep the wording, so the ranker cannot tell them by how a near miss sounds.
"""

import datetime
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import product
from pathlib import Path

import numpy as np

from pipeline.tables.computing import compute
from pipeline.tables.doubts import Stop
from pipeline.tables.plan import Condition, Plan
from pipeline.tables.ranker.candidates import Filters, Head, with_filter
from pipeline.tables.ranker.features import Arrays, Scene, membership, scene_of
from pipeline.tables.ranker.linking import Linking
from pipeline.tables.ranker.meaning import Meaning
from pipeline.tables.ranker.parts import Earlier, Part, roles_of, rows_of
from pipeline.tables.sheets.sheet import Sheet
from training.files import DATA
from training.files import rows_of as lines_of
from training.tables import sheets, templates
from training.tables.labels import Case, cases_in, plan_of, today_of

_PROSE = 1500
_LONGEST_ALTERED = 600  # rows


@dataclass(eq=False)
class Example:
    """`none` is how far "none of these" counts as right: 1 where `right` is empty."""

    kind: str
    scene: Scene
    right: list[tuple[Filters, Head]] = field(default_factory=list)
    none: float = 1.0

    def __post_init__(self) -> None:
        arrays = self.scene.arrays  # there are tens of thousands of these
        arrays |= {
            name: each.astype(np.float16 if each.dtype.kind == "f" else np.int8) for name, each in arrays.items()
        }

    @cached_property
    def right_parts(self) -> Arrays:
        """A row for each right plan, and a mark for each part that is no filling."""
        members = membership(self.scene, [[*filters.parts, *head] for filters, head in self.right] or [[]])
        return {"right parts": members.astype(np.int8), "real": np.ones(len(self.scene.parts), np.int8)}


def written(work: Path, meaning: Meaning) -> list[Example]:
    cases, library = list(cases_in(DATA / "tables/questions")), cache(partial(sheets.library, work=work))
    found, pick = _examples(cases, library, meaning), random.Random(0)
    for question in pick.sample(sorted(_prose_questions()), _PROSE):
        sheet = pick.choice(library(pick.choice(cases).library))
        found.append(Example("prose", scene_of(Linking(question, sheet, meaning), None, today_of(sheet))))
    return found


def from_templates(work: Path, meaning: Meaning) -> list[Example]:
    library = cache(partial(sheets.library, work=work))
    tables = dict.fromkeys((each.library, each.table) for each in cases_in(DATA / "tables/questions"))
    found = _examples(
        list(templates.cases({each: sheets.named(each[1], library(each[0])) for each in tables})),
        library,
        meaning,
        0.15,
    )
    return [replace(each, kind="template" if each.right else "template, altered") for each in found]


def _examples(
    cases: list[Case], library: Callable[[str], list[Sheet]], meaning: Meaning, varied: float = 1
) -> list[Example]:
    """`varied` is the share of the questions that also give examples with no answer."""
    pick = random.Random(0)
    found, lost, recent = [], Counter[str](), []

    def scene(question: str, sheet: Sheet, earlier: Earlier | None, today: datetime.date) -> Scene:
        return scene_of(Linking(question, sheet, meaning), earlier, today)

    for case in cases:
        sheet = sheets.named(case.table, library(case.library))
        today, earlier = today_of(sheet), _earlier(case.follows, sheet)
        recent = [each for each in recent if each.table == case.table and each.library == case.library]
        if not case.follows and recent and pick.random() < 0.2:  # a new question in the same chat
            earlier = _earlier(pick.choice(recent), sheet)
        own = scene(case.question, sheet, earlier, today)
        if not case.is_answerable:
            found.append(Example("near miss", own))
            continue
        recent.append(case)
        plan = plan_of(case.label, sheet)
        if not (right := list(product(_right_filters(own, plan), _right_heads(own, plan)))):
            lost[f"{case.library}: {case.label}|{case.question}"] += 1
            continue
        found.append(Example("follow-up" if case.follows else "answerable", own, right, none=0))
        if pick.random() >= varied:
            continue
        others = [each for each in library(case.library) if len({*each.table.columns} & {*sheet.table.columns}) < 4]
        other = pick.choice(others if others and pick.random() < 0.8 else library(pick.choice(cases).library))
        if other is not sheet and (plan.where or plan.columns):
            found.append(Example("other table", scene(case.question, other, earlier, today)))
        if altered := _without_what_it_needs(plan, sheet, earlier, pick):
            found.append(Example("altered", scene(case.question, altered, earlier, today)))
    print(f"{len(lost)} of {len(cases)} questions have no right plan among their parts:", *list(lost)[:40], sep="\n  ")
    return found


def _earlier(case: Case | None, sheet: Sheet) -> Earlier | None:
    if not (case and case.is_answerable):
        return None
    plan = plan_of(case.label, sheet)
    try:
        return Earlier.of(compute(plan, sheet))
    except Stop:
        return Earlier(plan)


def _right_heads(scene: Scene, plan: Plan) -> Iterator[Head]:
    """The columns that name a row are shown anyway, so a plan may ask for them or not."""
    labels = {("show", each.name) for each in scene.sheet.labels}
    roles = roles_of(plan)
    needed = [each for each in roles if each not in labels and each != ("list", None)]
    variants = [roles]
    if plan.operation == "show" and not plan.compare:
        optional = labels - set(roles) if plan.order or plan.step or not needed else set()
        variants += [needed or [("list", None)], *([*needed, each] for each in sorted(optional))]
    for variant in variants:
        yield from product(*([part for part in scene.parts if part.key == role] for role in variant))


def _right_filters(scene: Scene, plan: Plan) -> list[Filters]:
    """Those that keep the same rows, by the same columns and relations if any do."""
    sheet, conditions = scene.sheet, [*plan.within, *plan.where]
    wanted, whole = (rows_of(each, sheet) for each in (conditions, plan.within))
    sides = rows_of([plan.sides], sheet) if plan.sides else None
    choices = [rows for each in conditions if len(each.values) > 1 and (rows := rows_of([each], sheet))]
    found = [Filters((), rows_of([], sheet) or 0)]
    for part in scene.parts if wanted is not None else ():
        is_near = not wanted & ~part.rows or any(part.rows and not part.rows & ~each for each in choices)
        if part.conditions and is_near and (part.role != "within" or plan.within) and len(found) < 3000:
            found += [
                more for each in found if len(each.parts) <= len(conditions) + 1 and (more := with_filter(each, part))
            ]
    found = [
        each
        for each in found
        if each.rows == wanted
        and rows_of([c for p in each.parts if p.role == "within" for c in p.conditions], sheet) == whole
        and (each.has_sides or not (plan.compare and sides))
    ]
    for likeness in (_form, lambda each: {column for column, _ in _form(each)}):
        if same := [each for each in found if likeness(_conditions_of(each.parts)) == likeness(conditions)]:
            return same[:12]
    return sorted(found, key=lambda each: len(each.parts))[:4] if wanted else []


def _conditions_of(parts: Iterable[Part]) -> list[Condition]:
    return [each for part in parts for each in part.conditions]


def _form(conditions: list[Condition]) -> set[tuple[str, str]]:
    return {(each.column, each.relation.replace("contains", "=")) for each in conditions}


def _without_what_it_needs(plan: Plan, sheet: Sheet, earlier: Earlier | None, pick: random.Random) -> Sheet | None:
    rows = [row for each in sheet.passages if (row := each["row"])]
    conditions = [*plan.where, *plan.within]
    kept = {each.column for each in (*earlier.plan.where, *earlier.plan.within, *earlier.answer)} if earlier else set()
    needed = {*plan.columns, plan.group, *(each.column for each in conditions)}
    names = [each.name for each in sheet.columns if each.name in needed - kept and each not in sheet.labels[:1]]
    named = [
        e
        for e in conditions
        if e.relation in ("=", "contains") and not sheet.column(e.column).is_numeric and all(e.values)
    ]
    if len(rows) > _LONGEST_ALTERED or len(sheet.columns) < 3:
        rows = rows[:_LONGEST_ALTERED]
    if named and not earlier and (not names or pick.random() < 0.4):
        condition = pick.choice(named)
        gone = rows_of([condition.model_copy(update={"values": condition.values[-1:]})], sheet) or 0
        rows = [row for number, row in enumerate(rows) if not gone >> number & 1]
        return (
            sheets.sheet_of(sheet.table.document, rows)
            if len(rows) > 1 and not sheet.column(condition.column).is_yes_or_no
            else None
        )
    if not names or len(sheet.columns) < 3:
        return None
    place = sheet.table.columns.index(pick.choice(names))
    without = [
        {
            key: [*own[:place], *own[place + 1 :]] if key in ("columns", "cells", "values") else own
            for key, own in row.items()
        }
        for row in rows
    ]
    return sheets.sheet_of(sheet.table.document, without)  # type: ignore[arg-type]


def _prose_questions() -> set[str]:
    paths = (
        each
        for each in (DATA / "questions").glob("*/questions.tsv")
        if not each.parent.name.startswith(("sheet", "small"))
    )
    return {
        line[2] for path in paths for line in lines_of(path) if line[0] in "AN" and not line[3] and len(line[2]) < 200
    }
